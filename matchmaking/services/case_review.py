"""The evidence on a case's page."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Q, QuerySet

from matchmaking.core.aims import best_splits, rank_among_splits
from matchmaking.core.decisions import Option, appraise
from matchmaking.core.parties import Party, Split, join_order_split, members
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import MAX_PLAYERS, count_splits
from matchmaking.core.verdicts import Evidence, Verdict, how_unusual, verdict
from matchmaking.models import Case
from matchmaking.services.cases import rating_changes
from matchmaking.services.lobbies import balance_rules, proposed_sides
from matchmaking.services.match_review import MatchReview
from ratings.core.rating_models import AnyRules
from ratings.core.records import Winner
from ratings.core.team_skill import TeamSkillRules
from ratings.models import Player

TRIED_CREDIT = 150
BALANCERS = {
    "closest": "Closest split",
    "credit": f"Closest, with {TRIED_CREDIT} points for a missing player",
    "even_chance": "Even win chance",
    "join_order": "Join order",
}
EARLIER_CASES_SHOWN = 10


class Judgement(NamedTuple):
    evidence: Evidence
    verdict: Verdict
    unusual: str


class ChangeRow(NamedTuple):
    player: Player
    then: float | None
    now: float | None


class WhatIf(NamedTuple):
    """Each party with the side that it is tried on. `option` is `None` while a side is empty."""

    parties: list[tuple[list[Player], int]]
    balancers: dict[str, str]
    option: Option | None
    played: Option


def judge(review: MatchReview) -> Judgement:
    evidence = Evidence(voided=review.match.voided, rated=review.is_rated)
    if played := review.played:
        chance = (
            next(side.win_chance for side in review.sides if side.won)
            if review.match.winner != Winner.DRAW
            else None
        )
        rules, balance = review.generation.rules, balance_rules(review.generation.rule_set)
        proposed = proposed_sides([review.match.external_id])[review.match.external_id]
        evidence = evidence._replace(
            balanced_by_us=bool(review.balancing and review.balancing.record),
            concerns=frozenset(warning.concern for warning in review.warnings),
            late_joiners=sum(seat.participant.joined_late for seat in review.seats),
            no_shows=len(
                proposed.keys() - {member.player for member in members(played.side_1 + played.side_2)}
            ),
            legal_splits=count_splits(played.side_1 + played.side_2).total(),
            rank=rank_among_splits(played, rules, balance) if sum(played.sizes) <= MAX_PLAYERS else 0,
            players=sum(played.sizes),
            winners_chance=chance,
        )
        if review.balancing and (wave := review.balancing.decision.wave):
            evidence = evidence._replace(
                from_wave=True,
                kept_shapes_mirrored=review.balancing.decision.kept_shapes_mirrored,
                handicapped=bool(wave.handicaps),
            )
    return Judgement(evidence, verdict(evidence), how_unusual(evidence.winners_chance) if played else "")


def changes_then_and_now(case: Case, review: MatchReview) -> list[ChangeRow]:
    now = rating_changes(review.match)
    humans = ((seat.participant.player, str(seat.participant.account_id)) for seat in review.seats)
    rows = (
        ChangeRow(player, case.changes_at_opening.get(key), now.get(key)) for player, key in humans if player
    )
    return [row for row in rows if (row.then, row.now) != (None, None)]


def other_cases(case: Case) -> QuerySet[Case]:
    people = [player.person_key for player in case.players.all()]
    about = Case.objects.filter(Q(players__in=people) | Q(players__merged_into__in=people)).exclude(
        pk=case.pk
    )
    return about.distinct().order_by("-opened_at")[:EARLIER_CASES_SHOWN]


def what_if(review: MatchReview, balancer: str, sides: Mapping[str, str]) -> WhatIf | None:
    """Another split of the parties that played: a balancer's, or else the one in `sides`, by party number."""
    if not (played := review.played) or sum(played.sizes) > MAX_PLAYERS:
        return None
    rules, parties = review.generation.rules, [*played.side_1, *played.side_2]
    record = review.balancing.decision if review.balancing and review.balancing.record else None
    as_played = appraise(played, rules)
    possible = {"join_order": record is not None, "even_chance": isinstance(rules, TeamSkillRules)}
    balancers = {key: label for key, label in BALANCERS.items() if possible.get(key, True)}

    if balancer not in balancers:
        teams = [
            sides.get(f"party-{n}", str(as_played.team_of(p[0].player))) == "1" for n, p in enumerate(parties)
        ]
    else:
        chosen = appraise(
            _split_by(balancer, parties, record.parties if record else [], rules), rules
        ).facing(as_played)
        teams = [party[0].player in chosen.team_1 for party in parties]
    tried = Split(
        *(
            tuple(p for p, first in zip(parties, teams, strict=True) if first == side)
            for side in (True, False)
        )
    )

    players = {
        seat.participant.player_id: seat.participant.player
        for seat in review.seats
        if seat.participant.player
    }
    rows = [
        ([players[m.player] for m in party], 1 if first else 2)
        for party, first in zip(parties, teams, strict=True)
    ]
    return WhatIf(rows, balancers, appraise(tried, rules) if all(tried) else None, as_played)


def _split_by(balancer: str, parties: list[Party], as_they_joined: list[Party], rules: AnyRules) -> Split:
    if balancer != "join_order":
        balance = BalanceRules(
            TRIED_CREDIT if balancer == "credit" else 0, even_chance=balancer == "even_chance"
        )
        return best_splits(parties, 1, rules, balance)[0]
    position = {member.player: number for number, member in enumerate(members(as_they_joined))}
    return join_order_split(sorted(parties, key=lambda party: position.get(party[0].player, len(position))))
