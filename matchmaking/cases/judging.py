"""The evidence on a case's page."""

from typing import NamedTuple

from django.db.models import QuerySet

from matchmaking.cases.handling import rating_changes
from matchmaking.core.aims import rank_among_splits
from matchmaking.core.parties import members
from matchmaking.core.splits import MAX_PLAYERS, count_splits
from matchmaking.core.verdicts import Evidence, Verdict, how_unusual, verdict
from matchmaking.lobbies.story import has_changed_since_split
from matchmaking.models import Case
from matchmaking.reviews.match import MatchReview
from ratings.core.records import Winner
from ratings.models import Player
from ratings.players.identities import with_aliases

EARLIER_CASES_SHOWN = 10


class Judgement(NamedTuple):
    evidence: Evidence
    verdict: Verdict
    unusual: str


class ChangeRow(NamedTuple):
    player: Player
    then: float | None
    now: float | None


def judge(review: MatchReview) -> Judgement:
    waiting = review.rating is None or (review.is_rated and not review.played)
    evidence, unusual = Evidence(voided=review.match.voided, rated=review.is_rated, waiting=waiting), ""
    if review.played:
        played, aim, rules = review.played.split, review.played.aim, review.generation.rules
        is_draw = review.match.winner == Winner.DRAW
        chance = None if is_draw else next(side.win_chance for side in review.sides if side.won)
        decision = review.balancing.decision if review.balancing else None
        proposed = {player for player, place in review.lobby.items() if place.team}
        evidence = evidence._replace(
            maker=review.maker,
            concerns=frozenset(warning.concern for warning in review.warnings),
            late_joiners=sum(seat.participant.joined_late for seat in review.seats),
            no_shows=len(proposed - {member.player for member in members(played.parties)}),
            legal_splits=count_splits(played.parties).total(),
            rank=rank_among_splits(played, rules, aim) if sum(played.sizes) <= MAX_PLAYERS else 0,
            players=sum(played.sizes),
            is_rout=review.margin.is_rout,
            changed=has_changed_since_split(review.story),
            preferences=frozenset(decision.preferences if decision else ()),
            winners_chance=chance,
            wrong_way_round=aim.is_better_swapped(played, rules),
        )
        unusual = review.short_sides or how_unusual(chance)
        if decision:
            evidence = evidence._replace(
                by_chance=decision.even_chance,
                with_credits=decision.has_credits,
                allowed_for_short_side=decision.even_chance or bool(decision.short_side_credit),
            )
        if decision and decision.wave:
            evidence = evidence._replace(
                from_wave=True,
                kept_shapes_mirrored=decision.kept_shapes_mirrored,
                handicapped=bool(decision.wave.handicaps),
            )
    return Judgement(evidence, verdict(evidence), unusual)


def changes_then_and_now(case: Case, review: MatchReview) -> list[ChangeRow]:
    now = rating_changes(review.match)
    humans = ((seat.participant.player, str(seat.participant.account_id)) for seat in review.seats)
    rows = (
        ChangeRow(player, case.changes_at_opening.get(key), now.get(key)) for player, key in humans if player
    )
    return [row for row in rows if (row.then, row.now) != (None, None)]


def other_cases(case: Case) -> QuerySet[Case]:
    people = [player.person_key for player in case.players.all()]
    about = Case.objects.filter(with_aliases(people, "players")).exclude(pk=case.pk)
    return about.distinct().order_by("-opened_at")[:EARLIER_CASES_SHOWN]
