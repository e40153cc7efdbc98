"""A match is what its sources say. `work_out` is the one place that decides it.

1. The first result stands. Until there is one, the latest roster does.
2. A result that tells only who won gives way to a full scoreboard that agrees with it.
3. Later reports of the same game fill in the details, such as scores and the map, that are still empty.
4. Edits lie on top, in the order in which they were applied.

`kept_ids` maps each merged account's id to its person's, since two sources may use either.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol, TypeVar

from ratings.core.records import Winner, result_for
from ratings.core.reports import MatchFacts, MatchReport, ScoreLine

KeptIds = Mapping[str, str]
# Each person's side, by their id.
Sides = Mapping[str, int | None]

# Someone may give the winner a little before the game has ended by its own clock.
TOLD_EARLY_BY = timedelta(minutes=5)
_OTHER_SCORE = {"team_1_score": "team_2_score", "team_2_score": "team_1_score"}


class Source(Protocol):
    @property
    def report(self) -> MatchReport: ...

    @property
    def is_winner_only(self) -> bool: ...


class Scoreboard(NamedTuple):
    """A source that is not stored yet."""

    report: MatchReport
    is_winner_only: bool = False


AnySource = TypeVar("AnySource", bound=Source)


class Numbering(Enum):
    """How two reports of the same sides number them."""

    ALIKE = auto()
    OPPOSITE = auto()


class Edit(NamedTuple):
    """`fingerprint` and `sides` are those of the report that was edited. `lines` is by person."""

    fingerprint: str
    sides: Sides
    winner: int | None
    details: Mapping[str, Any]
    lines: Mapping[str, Mapping[str, Any]]

    def with_sides_swapped(self) -> "Edit":
        lines = {
            who: {name: _other_side(value) if name == "team" else value for name, value in values.items()}
            for who, values in self.lines.items()
        }
        details = {_OTHER_SCORE.get(name, name): value for name, value in self.details.items()}
        return self._replace(winner=_other_side(self.winner), details=details, lines=lines)


def work_out(sources: Sequence[Source], edits: Iterable[Edit], kept_ids: KeptIds) -> MatchFacts | None:
    """Takes the sources that count, in order of arrival. With none, there is no match."""
    standing = standing_among(sources, kept_ids)
    if standing is None:
        return None
    report = standing.report.without_details()
    for source in sources:
        if agree(standing, source, kept_ids):
            report = report.with_details_from(in_terms_of(report, source.report, kept_ids))
    return _edited(report, edits, kept_ids)


def standing_among(sources: Sequence[AnySource], kept_ids: KeptIds) -> AnySource | None:
    """Returns the source that says when the match was played, by whom, and who won."""
    results = [source for source in sources if source.report.has_result]
    if not results:
        return sources[-1] if sources else None
    first = results[0]
    scoreboards = (r for r in results if not r.is_winner_only and agree(first, r, kept_ids))
    return next(scoreboards, first)


def agree(one: Source, other: Source, kept_ids: KeptIds) -> bool:
    """Says whether two sources tell of the same game, with the same outcome."""
    ours, theirs = one.report, other.report
    if ours.fingerprint() == theirs.fingerprint():
        return True
    if not (one.is_winner_only or other.is_winner_only) or ours.mode != theirs.mode:
        return False
    if one.is_winner_only and other.is_winner_only and _leavers(ours, kept_ids) != _leavers(theirs, kept_ids):
        return False
    numbering = numbering_of(sides_in(ours, kept_ids), sides_in(theirs, kept_ids))
    their_winner = _other_side(theirs.winner) if numbering == Numbering.OPPOSITE else theirs.winner
    return numbering is not None and ours.winner is not None and ours.winner == their_winner


def may_join(standing: Source, arriving: Source, kept_ids: KeptIds) -> bool:
    """A scoreboard that ended well after the winner was given is of another game, such as a rematch."""
    ends_later = arriving.report.played_at - standing.report.played_at > TOLD_EARLY_BY
    if not arriving.is_winner_only and (ends_later or arriving.report.has_someone_twice(kept_ids)):
        return False
    return agree(standing, arriving, kept_ids)


def is_the_same_call(one: MatchReport, other: MatchReport, kept_ids: KeptIds) -> bool:
    """Says whether two results for a lobby have the same sides, winner and leavers."""
    same_sides = sides_in(one, kept_ids) == sides_in(other, kept_ids)
    return same_sides and one.winner == other.winner and _leavers(one, kept_ids) == _leavers(other, kept_ids)


def in_terms_of(ours: MatchReport, theirs: MatchReport, kept_ids: KeptIds) -> MatchReport:
    """Returns our report with their details, which may use other ids and side numbers."""
    details = {_seat(line, kept_ids): line.details for line in theirs.lines}
    lines = tuple(line.with_details(details.get(_seat(line, kept_ids), {})) for line in ours.lines)
    if ours.without_details().lines == theirs.without_details().lines:
        lines = theirs.lines  # Bots may share an id, so only their order tells them apart.
    first, second = theirs.team_1_score, theirs.team_2_score
    if numbering_of(sides_in(ours, kept_ids), sides_in(theirs, kept_ids)) == Numbering.OPPOSITE:
        first, second = second, first
    # Their day says that their instant is made up, which says nothing of another instant.
    day = theirs.played_on if theirs.played_at == ours.played_at else None
    return ours._replace(
        lines=lines,
        team_1_score=first,
        team_2_score=second,
        map=theirs.map,
        duration=theirs.duration,
        played_on=day,
    )


def sides_in(report: MatchReport, kept_ids: KeptIds) -> Sides:
    return {kept_ids.get(line.player_id, line.player_id): line.team for line in report.humans}


def numbering_of(ours: Sides, theirs: Sides) -> Numbering | None:
    """Returns `None` unless most of the players are shared, and have the same teammates in both."""
    shared = ours.keys() & theirs.keys()
    if 2 * len(shared) <= min(len(ours), len(theirs)):
        return None
    if all(ours[who] == theirs[who] for who in shared):
        return Numbering.ALIKE
    if all(ours[who] == _other_side(theirs[who]) for who in shared):
        return Numbering.OPPOSITE
    return None


def holds_for(report: MatchReport, edit: Edit, kept_ids: KeptIds) -> bool:
    return _fitted_to(report, edit, kept_ids) is not None


def _edited(report: MatchReport, edits: Iterable[Edit], kept_ids: KeptIds) -> MatchFacts:
    winner, has_result = report.winner, report.has_result
    holding = [fitted for edit in edits if (fitted := _fitted_to(report, edit, kept_ids))]
    if not holding:
        return MatchFacts.of(report)

    report = report._replace(pinned_fingerprint=report.fingerprint())
    for edit in holding:
        winner = winner if edit.winner is None else Winner(edit.winner)
        lines = (line._replace(**edit.lines.get(_seat(line, kept_ids), {})) for line in report.lines)
        report = report._replace(lines=tuple(lines), **edit.details)
    if winner is not None:
        lines = (
            line._replace(result=result_for(line.team, winner)) if line.team else line
            for line in report.lines
        )
        report = report._replace(lines=tuple(lines))
    return MatchFacts(report.with_both_scores_or_none(), winner, has_result or winner is not None)


def _fitted_to(report: MatchReport, edit: Edit, kept_ids: KeptIds) -> Edit | None:
    """An edit holds for any report of the sides that it was made for, and not for another game's."""
    if edit.fingerprint == report.fingerprint():
        return edit
    numbering = numbering_of(edit.sides, sides_in(report, kept_ids))
    if numbering is None:
        return None
    return edit if numbering == Numbering.ALIKE else edit.with_sides_swapped()


def _seat(line: ScoreLine, kept_ids: KeptIds) -> str:
    """No id holds a tab, so a bot is never taken for a person."""
    return f"bot\t{line.player_id}" if line.is_bot else kept_ids.get(line.player_id, line.player_id)


def _leavers(report: MatchReport, kept_ids: KeptIds) -> set[str]:
    return {kept_ids.get(line.player_id, line.player_id) for line in report.humans if line.left}


def _other_side(side: int | None) -> int | None:
    """A draw, and having no side, are the same from either side."""
    return 3 - side if side else side
