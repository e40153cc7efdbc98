"""Lays out, for a page, where a backend's ratings part from ours."""

from typing import Any, NamedTuple

from matchmaking.backend.causes import TOLERANCE
from matchmaking.backend.comparison import BEGINNINGS_KEPT, Beginning
from matchmaking.backend.findings import Findings
from matchmaking.health.analysis import latest_analysis
from ratings.core.records import Change
from ratings.ledger.generations import current_basis
from ratings.ledger.reading import changes_by_player
from ratings.models import Correction, Generation, Match, Player


class BeginningRow(NamedTuple):
    beginning: Beginning
    match: Match
    player: Player
    correction: Correction | None


class ComparedLine(NamedTuple):
    player: Player | None
    terms: Change
    theirs: float | None

    @property
    def lead(self) -> float | None:
        return None if self.theirs is None else self.theirs - self.terms.rating_after

    @property
    def differs(self) -> bool:
        return abs(self.lead or 0) > TOLERANCE


def stored_findings() -> Findings | None:
    analysis = latest_analysis()
    return Findings.from_json(analysis.backend) if analysis and analysis.backend else None


def about_the_backend() -> dict[str, Any]:
    findings, analysis, live = stored_findings(), latest_analysis(), Generation.live()
    rows = _rows(findings.ratings.beginnings) if findings else []
    return {
        "backend": findings,
        "analysis": analysis,
        "behind": analysis and analysis.basis != current_basis(),
        "beginnings": rows,
        "may_be_more": len(rows) == BEGINNINGS_KEPT,
        "lines": _lines_of(live, rows[0].match) if rows else [],
        "model": live.model,
    }


def _rows(beginnings: list[Beginning]) -> list[BeginningRow]:
    """A match or a player may have gone since the analysis."""
    matches = Match.objects.in_bulk([one.match for one in beginnings])
    players = Player.objects.in_bulk([one.player for one in beginnings])
    corrections: dict[Any, Correction] = Correction.objects.in_bulk(
        [one.correction for one in beginnings if one.correction]
    )
    return [
        BeginningRow(one, matches[one.match], players[one.player], corrections.get(one.correction))
        for one in beginnings
        if one.match in matches and one.player in players
    ]


def _lines_of(live: Generation, match: Match) -> list[ComparedLine]:
    ours, seats = (
        changes_by_player(live, match),
        match.participants.select_related("player").order_by("team", "pk"),
    )
    return [
        ComparedLine(seat.player, ours[seat.player_id], seat.rating_after)
        for seat in seats
        if seat.player_id in ours
    ]
