"""The corrections of players and their ratings."""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from elefrac_admin.errors import Refusal
from elefrac_admin.wording import counted
from matchmaking.core.filing import Hold
from matchmaking.corrections.kinds.base import CorrectionKind
from matchmaking.corrections.withdrawing import withdraw_players
from matchmaking.erasure.erasing import erase_identity
from matchmaking.erasure.mentions import find_mentions
from matchmaking.lobbies.booking import games_holding, unfinished_games
from matchmaking.lobbies.game import lobbies_without_result
from matchmaking.models import OutgoingMessage
from matchmaking.outbox.delivering import mark_changed
from matchmaking.queues.advancing import end_sign_ups
from matchmaking.results.releasing import about_filed, file_what_was_held
from ratings.ledger.changes import Touched
from ratings.ledger.facts import PERSON
from ratings.matches.staging import require_no_import
from ratings.matches.voids import refresh_voids, touch_matches, voided_by
from ratings.models import CarriedRating, Correction, Match, MatchImport, Participant, Player
from ratings.players.identities import with_aliases


class OfAPlayer(CorrectionKind):
    @property
    def player(self) -> Player:
        """It is read afresh, because a merge may have come since."""
        return Player.with_hidden.get(pk=self.correction.player_id or 0)

    def apply(self, touched: Touched) -> list[str]:
        touched.players.add(self.player.person_key)
        return []

    def basis(self) -> Any:
        return self.player.person_key


class VoidPlayer(OfAPlayer):
    def check(self) -> None:
        if not voided_by(self.correction).filter(voided=False).exists():
            raise Refusal("The player has no match in that range that is not void already.")


class AdjustRating(OfAPlayer):
    """It changes no match. A replay adds its points as it goes."""

    def check(self) -> None:
        if self.correction.since and self.correction.since > timezone.now():
            raise Refusal("An adjustment cannot be dated in the future.")

    def apply(self, touched: Touched) -> list[str]:
        touched.reach_back_to(self.correction.since)
        return super().apply(touched)


class CarryRatings(CorrectionKind):
    def apply(self, touched: Touched) -> list[str]:
        _touch_carried(self.correction.carried_ratings.all(), touched)
        return []

    def undo(self, touched: Touched) -> list[str]:
        # A staged import's matches may have the players who would go.
        require_no_import()
        self.apply(touched)
        its_import = MatchImport.with_ratings.filter(correction=self.correction).first()
        gone = withdraw_players(its_import, touched) if its_import else 0
        return [f"It withdraws {counted(gone, 'player')} whom nothing else uses."] if gone else []


class Merge(OfAPlayer):
    waits_for_imports = True

    @property
    def dropped(self) -> Player:
        return Player.with_hidden.get(pk=self.correction.dropped_id or 0)

    def check(self) -> None:
        player, dropped = self.player, self.dropped
        if player.person_key == dropped.person_key:
            raise Refusal("These are already one account.")
        if dropped.merged_into:
            raise Refusal(
                f"{dropped.external_id} is an alias of {dropped.person.external_id}. Merge that instead."
            )
        if player.person.tombstone or dropped.tombstone:
            raise Refusal("An erased account cannot be merged: that would give it a name again.")
        if shared := list(shared_matches(player, dropped).order_by("played_at")):
            matches = counted(len(shared), "match", "matches")
            raise Refusal(
                f"They played in the same match, so they are two people: {matches}, first {shared[0]}."
            )
        theirs = unfinished_games().filter(with_aliases([player.person_key], "parties__members"))
        for lobby in games_holding([dropped.pk], theirs.filter(pickup__isnull=False)).values():
            raise Refusal(
                f"Both are playing in the game {lobby}. If they are one person, first take one of them out "
                "of that game, or call it off."
            )

    def apply(self, touched: Touched) -> list[str]:
        touched.players |= {self.player.person_key, self.dropped.person_key}
        voided = Match.objects.filter(voided=True)
        voided_before = voided.count()
        _refresh_aliases(touched)
        refresh_voids(touched)
        _mark_their_open_games([self.player.person_key, self.dropped.person_key])
        return _about_voided_ranges(voided.count() - voided_before)

    def undo(self, touched: Touched) -> list[str]:
        return self.apply(touched) + about_filed(file_what_was_held(touched, because=[Hold.MERGED]))

    def basis(self) -> Any:
        return self.player.person_key, self.dropped.person_key


class Erase(OfAPlayer):
    waits_for_imports = True
    makes_previews_stale = False
    why_no_undo = "An erasure cannot be undone."

    def check(self) -> None:
        if self.player.person.tombstone and not self.correction.changes.get("words"):
            raise Refusal(
                "This identity is erased, so its names are no longer known. Give the words to look for."
            )

    def basis(self) -> Any:
        person = self.player.person
        return person.pk, sorted(person.aliases.values_list("pk", flat=True))

    def preview_mentions(self, *, may_take_long: bool) -> list[str]:
        self.check()
        return find_mentions(self.correction, may_take_long=may_take_long)

    def finish(self, spared: Collection[str] | None) -> None:
        erase_identity(self.correction, spared)
        end_sign_ups([self.player.person_key])


def shared_matches(first: Player, second: Player) -> QuerySet[Match]:
    together = Count("participants", filter=Q(participants__player__in=[first.person_key, second.person_key]))
    of_the_first = Match.objects.filter(pk__in=first.person.appearances.values("match"))
    return of_the_first.alias(n=together).filter(n__gt=1)


def _mark_their_open_games(people: Collection[int]) -> None:
    """The message of a game that has a match follows that match."""
    theirs = lobbies_without_result().filter(with_aliases(people, "parties__members"))
    mark_changed(OutgoingMessage.objects.filter(pickup__lobby__in=theirs))


def _about_voided_ranges(more: int) -> list[str]:
    matches = counted(abs(more), "match", "matches")
    if more > 0:
        return [
            f"It also voids {matches}, because a void of one account's matches then covers both accounts."
        ]
    if more < 0:
        cause = "a void of one account's matches no longer covers both"
        return [f"It also lets {matches} count again, because {cause}."]
    return []


def _refresh_aliases(touched: Touched) -> None:
    kept_for = dict(Correction.objects.in_force(Correction.Kind.MERGE).values_list("dropped", "player"))
    stored = dict(Player.objects.filter(merged_into__isnull=False).values_list("pk", "merged_into"))
    for account in {*kept_for, *stored}:
        person = account
        while person in kept_for:
            person = kept_for[person]
        if person != stored.get(account, account):
            Player.objects.filter(pk=account).update(merged_into=None if person == account else person)
            lines = Participant.objects.filter(player=stored.get(account, account), account=account)
            touched.players |= {account, person, stored.get(account, account)}
            matches = list(lines.values_list("match", flat=True))
            lines.update(player=person)
            touch_matches(matches, touched)
            # Its adjustments change hands too, and one may be older than all of its matches.
            adjustments = Correction.objects.in_force(Correction.Kind.ADJUST).filter(player=account)
            touched.reach_back_to(adjustments.aggregate(first=Min("since"))["first"])
            carried = CarriedRating.objects.in_force().filter(player=account)
            _touch_carried(carried, touched, also={person, stored.get(account, account)})


def _touch_carried(carried: QuerySet[CarriedRating], touched: Touched, also: Collection[int] = ()) -> None:
    rows: Any = list(carried.values_list(PERSON, "at"))
    people = {person for person, _ in rows}.union(also)
    touched.players |= people
    touched.reach_back_to(min((at for _, at in rows if at), default=None))
    if any(at is None for _, at in rows):
        theirs = Match.objects.filter(participants__player__among=people)
        touched.reach_back_to(theirs.aggregate(first=Min("played_at"))["first"])
