"""Gives a pickup's game its sides, by a tier draft or by the balancer. Hold `ratings_lock`."""

import secrets
from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.db.prepared import prepared
from matchmaking.core.makers import Maker
from matchmaking.core.preferences import Wishes, pairs_together
from matchmaking.core.splits import CannotSplit
from matchmaking.core.tier_draft import Draft, draft
from matchmaking.lobbies import changing
from matchmaking.lobbies.forming import balance_and_store, decide_for
from matchmaking.lobbies.game import Game, Move
from matchmaking.lobbies.places import parties_of, record_change
from matchmaking.lobbies.storage import NewLobby, balance_rules, store_lobbies
from matchmaking.lobbies.wishes import pairs_among
from matchmaking.models import Lobby, Pickup, PickupDraft
from matchmaking.models.queues import Splitter
from matchmaking.queues.trustees import Caller
from ratings.core.records import SIDES
from ratings.models import Generation, is_balanced
from ratings.players.tiers import tiers_of

WhyNoDraft = PickupDraft.WhyNoDraft
NO_DRAFT = Draft(())
NO_NEW_DRAFT = "This lobby has had every draft that could be made."


def split_new(pickup: Pickup, lobby: Lobby, players: Sequence[int], caller: Caller) -> None:
    """Stores the lobby, with its first sides."""
    solos = [[player] for player in players]
    made = _record_draft(pickup, lobby, solos, [], caller)
    if made.picks:
        lobby.maker = Maker.TIER_DRAFT
        store_lobbies([NewLobby(lobby, solos, None, made.team(1))], Generation.live().rule_set)
    else:
        balance_and_store(lobby, solos)


def split_again(pickup: Pickup, game: Game, caller: Caller) -> str:
    """Returns why the sides stay as they are, if they do."""
    had = changing.splits_had(game)
    made = _record_draft(pickup, game.lobby, parties_of(game.places), had, caller)
    if not made.picks:
        return changing.reroll(caller.by, game.lobby)
    if made.is_among(had):
        record_change(game.lobby, Move.REROLL, caller.by, game.places, reason=NO_NEW_DRAFT)
        return NO_NEW_DRAFT
    changing.set_sides(caller.by, game, made.team(1), Maker.TIER_DRAFT)
    return ""


def _record_draft(
    pickup: Pickup, lobby: Lobby, parties: list[list[int]], had: list[list[int]], caller: Caller
) -> Draft:
    """The draft has no picks if the balancer is to split the game. One that is no news is not recorded."""
    seed = secrets.randbits(48)
    made, why_not = _draft(pickup, lobby, parties, had, seed)
    if not (made.picks and made.is_among(had)):
        pickup.drafts.create(
            number=max(_draft_numbers(pickup.pk), default=0) + 1,
            seed=seed,
            record=made.to_json(),
            why_no_draft=why_not,
            player=caller.player,
            user=caller.by.user if isinstance(caller.by, Actor) else None,
        )
    return made


@prepared
def _draft_numbers(pickup: int) -> QuerySet[PickupDraft, int]:
    return PickupDraft.objects.filter(pickup=pickup).values_list("number", flat=True)


def _draft(
    pickup: Pickup, lobby: Lobby, parties: list[list[int]], had: list[list[int]], seed: int
) -> tuple[Draft, str]:
    # An admin can turn a mode's balancing off at any time, and its queue must still be able to start.
    can_balance = is_balanced(lobby.mode)
    if can_balance and pickup.split == Splitter.BALANCER:
        return NO_DRAFT, ""
    players = [player for party in parties for player in party]
    if not players or len(players) % 2 or len(parties) < len(players):
        return NO_DRAFT, WhyNoDraft.NOT_SOLOS
    tiers = tiers_of(players)
    if can_balance and 2 * len(tiers) < len(players):
        return NO_DRAFT, WhyNoDraft.FEW_TIERS

    live = Generation.live()
    apart = [] if balance_rules(live.rule_set).ignore_keep_apart else pairs_among(lobby, players)
    made = draft(players, tiers, seed, Wishes(apart, had=had))
    together = pairs_together([made.team(side) for side in SIDES], apart)
    if together and can_balance:
        try:
            chosen = decide_for(lobby, parties, live, timezone.now(), had).chosen
        except CannotSplit:
            return made, ""
        if len(pairs_together([chosen.team_1, chosen.team_2], apart)) < len(together):
            return NO_DRAFT, WhyNoDraft.KEPT_APART
    return made, ""
