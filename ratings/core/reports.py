"""Players and matches as a file or a game server reports them, before they are stored."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from more_itertools import flatten

from ratings.core.days import Played
from ratings.core.eligibility import Unrated, why_unrated
from ratings.core.records import TEAM_MODES, Appearance, MatchRecord, Mode, Result, Winner, has_sides, mode_of

MAX_ROSTER = 500
MAX_COUNT = 1_000_000
MAX_DAMAGE = 1e12
MAX_SCORE = 1e12
# These are no part of a fingerprint, and can come later than the result.
LINE_DETAILS = ("score", "rating_after")
MATCH_DETAILS = ("team_1_score", "team_2_score", "map", "duration")
_FILLED_IN = (*MATCH_DETAILS, "played_on")
MAX_LEVEL = 10**15
# No time zone explains a time further in the future than this.
FURTHEST_AHEAD = timedelta(hours=24)

# All that a line says about who won. Scoreboards have few different sets of these.
Verdict = tuple[int | None, Result | None, bool, bool]
_verdict, _player_id = attrgetter("team", "result", "left", "is_bot"), attrgetter("player_id")
_line_details, _without_details = attrgetter(*LINE_DETAILS), itemgetter(slice(-len(LINE_DETAILS)))
_figures = attrgetter(*Appearance._fields[3:])


class PlayerReport(NamedTuple):
    player_id: str
    player_name: str | None = None
    mage_rank: int | None = None
    class_mastery: int | None = None
    levels_at: datetime | None = None
    discord_id: str | None = None
    tier: str | None = None


class KillReport(NamedTuple):
    killed_at: datetime
    victim_id: str
    killer_id: str | None = None
    weapon: str | None = None
    arms_level: int | None = None


class ScoreLine(NamedTuple):
    player_id: str
    player_name: str | None = None
    team: int | None = None
    result: Result | None = None
    party_id: str | None = None
    exiles: int | None = None
    assists: int | None = None
    times_exiled: int | None = None
    damage: float | None = None
    left: bool = False
    joined_late: bool = False
    is_bot: bool = False
    placement: int | None = None
    player_class: str | None = None
    score: float | None = None
    # What the game's own backend made their rating. It is only ever compared with ours.
    rating_after: float | None = None

    @property
    def details(self) -> dict[str, Any]:
        """Gives those that are known."""
        return {name: value for name in LINE_DETAILS if (value := getattr(self, name)) is not None}

    def with_details(self, details: Mapping[str, Any]) -> "ScoreLine":
        """It has these details, and no others."""
        return self._replace(score=details.get("score"), rating_after=details.get("rating_after"))


class Flaw(NamedTuple):
    """Why the line at `position` cannot be right."""

    position: int
    field: str
    value: object
    problem: str


class MatchReport(NamedTuple):
    match_id: str
    played_at: datetime
    mode: str
    lines: tuple[ScoreLine, ...]
    pvp_stats: bool = True
    # Set where the lines are no longer word for word what was reported.
    pinned_fingerprint: str = ""
    team_1_score: float | None = None
    team_2_score: float | None = None
    map: str | None = None
    # In seconds.
    duration: int | None = None
    # The day, if the source gave no time. Like a detail, it is outside the fingerprint and can come later.
    played_on: date | None = None
    # The source named winners and losers, so who won says nothing of either side's advantage.
    winners_first: bool = False

    @property
    def played(self) -> Played:
        return Played(self.played_at, self.played_on)

    @property
    def humans(self) -> list[ScoreLine]:
        return [line for line in self.lines if not line.is_bot]

    @property
    def has_result(self) -> bool:
        """A roster that still waits for its scoreboard has no result."""
        if has_sides(self.mode):
            return self.winner is not None
        figures = ((line.result, line.placement, line.exiles, line.damage) for line in self.lines)
        return any(figure is not None for line in figures for figure in line)

    @property
    def winner(self) -> Winner | None:
        return _winner(frozenset(map(_verdict, self.lines)))

    @property
    def has_details(self) -> bool:
        details = [*(getattr(self, name) for name in _FILLED_IN), *flatten(map(_line_details, self.lines))]
        return any(detail is not None for detail in details)

    @property
    def winner_by_score(self) -> Winner | None:
        if self.team_1_score is None or self.team_2_score is None:
            return None
        lead = self.team_1_score - self.team_2_score
        return Winner.SIDE_1 if lead > 0 else Winner.SIDE_2 if lead < 0 else Winner.DRAW

    @property
    def scores_disagree(self) -> bool:
        """The stated result stands if they do, as after a forfeit."""
        return self.winner_by_score is not None and self.winner not in (None, self.winner_by_score)

    def without_details(self) -> "MatchReport":
        lines = tuple(line.with_details({}) for line in self.lines)
        empty: dict[str, Any] = dict.fromkeys(_FILLED_IN)
        return self._replace(lines=lines, **empty)

    def with_both_scores_or_none(self) -> "MatchReport":
        """One side's score says nothing without the other's."""
        if (self.team_1_score is None) == (self.team_2_score is None):
            return self
        return self._replace(team_1_score=None, team_2_score=None)

    def with_details_from(self, other: "MatchReport") -> "MatchReport":
        """Fills in the details and the day that only the other has. It must have the same lines."""
        ours, theirs = self.with_both_scores_or_none(), other.with_both_scores_or_none()
        lines = (
            line.with_details(their_line.details | line.details)
            for line, their_line in zip(ours.lines, theirs.lines, strict=True)
        )
        lacking = {name: getattr(theirs, name) for name in _FILLED_IN if getattr(ours, name) is None}
        return ours._replace(lines=tuple(lines), **lacking)

    def with_parties_of(self, other: "MatchReport") -> "MatchReport":
        """Takes the parties of another report of this game. It keeps its fingerprint."""
        parties = {player_id: str(number) for player_id, number in other.party_numbers().items()}
        lines = tuple(line._replace(party_id=parties.get(line.player_id)) for line in self.lines)
        return self._replace(lines=lines, pinned_fingerprint=self.fingerprint())

    def has_someone_twice(self, kept_ids: Mapping[str, str]) -> bool:
        """Says whether it holds two accounts that were merged. `kept_ids` maps each alias to its person."""
        people = [kept_ids.get(line.player_id, line.player_id) for line in self.humans]
        return len(set(people)) < len(people)

    def party_numbers(self) -> dict[str, int]:
        """A number for each human in a party of two or more, the same however parties were labelled."""
        members = defaultdict(list)
        for line in self.lines:
            if line.party_id is not None and not line.is_bot:
                members[line.party_id].append(line.player_id)
        if not members:
            return {}
        parties = sorted(sorted(ids) for ids in members.values() if len(ids) > 1)
        return {player_id: number for number, ids in enumerate(parties, 1) for player_id in ids}

    def to_json(self) -> dict[str, Any]:
        lines = [line._asdict() for line in self.lines]
        for line in lines:
            if line["rating_after"] is None:
                del line["rating_after"]
        stored = self._asdict() | {"played_at": self.played_at.isoformat(), "lines": lines}
        if not self.winners_first:
            del stored["winners_first"]
        del stored["played_on"]
        return stored | ({"played_on": self.played_on.isoformat()} if self.played_on else {})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "MatchReport":
        lines = (
            ScoreLine(**line | {"result": line["result"] and Result(line["result"])})
            for line in stored["lines"]
        )
        played_at = datetime.fromisoformat(stored["played_at"])
        typed: dict[str, Any] = {
            "played_at": played_at,
            "played_on": date.fromisoformat(stored["played_on"]) if "played_on" in stored else None,
            "mode": mode_of(stored["mode"]),
            "lines": tuple(lines),
        }
        return cls(**stored | typed)

    def as_record(self, key_of: Callable[[str], int] = hash) -> MatchRecord:
        """A record can be rated in memory, without storing the match first."""
        parties = self.party_numbers()
        humans = tuple(
            Appearance(
                key_of(line.player_id),
                line.team,
                parties.get(line.player_id),
                *_figures(line),
            )
            for line in self.humans
        )
        had_bots = len(humans) < len(self.lines)
        return MatchRecord(
            0,
            self.match_id,
            self.played_at,
            self.mode,
            self.winner,
            humans,
            had_bots,
            self.pvp_stats,
            False,
            self.team_1_score,
            self.team_2_score,
            self.map,
            self.winners_first,
        )

    def why_unrated(
        self, cutover: datetime | None, rated_modes: Container[str] = TEAM_MODES
    ) -> Unrated | None:
        sides = tuple(Appearance(0, team) for team in {line.team for line in self.lines if not line.is_bot})
        return why_unrated(
            MatchRecord(0, self.match_id, self.played_at, self.mode, self.winner, sides), cutover, rated_modes
        )

    def fingerprint(self) -> str:
        """Two reports of one game share it, whatever their match id, names and order of lines."""
        if self.pinned_fingerprint:
            return self.pinned_fingerprint
        parties = self.party_numbers()
        # Fingerprints are stored, so this text must never change. No id or class can hold a tab.
        lines = [
            f"{who}\t{bot!s}\t{team!s}\t{0 if bot else parties.get(who, 0)}\t{kind or ''}\t{result!s}\t"
            f"{exiles!s}\t{assists!s}\t{exiled!s}\t{damage if damage is None else damage + 0.0!s}\t"
            f"{place!s}\t{left!s}\t{late!s}"
            for who, _, team, result, _, exiles, assists, exiled, damage, left, late, bot, place, kind in (
                map(_without_details, self.lines)
            )
        ]
        game = [self.played_at.astimezone(UTC).isoformat(), self.mode, str(self.pvp_stats), *sorted(lines)]
        return hashlib.sha256("\n".join(game).encode()).hexdigest()

    def flaws(self) -> Iterator[Flaw]:
        if len(self.lines) > MAX_ROSTER:
            yield Flaw(MAX_ROSTER, "match_id", self.match_id, f"a match has at most {MAX_ROSTER} players")
            return
        if len(set(map(_player_id, self.lines))) < len(self.lines):
            yield from self._repeats()
        if has_sides(self.mode) and not _is_coherent(frozenset(map(_verdict, self.lines))):
            yield from self._result_flaws()

    def _repeats(self) -> Iterator[Flaw]:
        seen = set()
        for position, line in enumerate(self.lines):
            if line.is_bot:
                continue
            if line.player_id in seen:
                yield Flaw(position, "player_id", line.player_id, "this player is already in the match")
            seen.add(line.player_id)

    def _result_flaws(self) -> Iterator[Flaw]:
        if not any(line.result for line in self.lines):
            return
        for position, line in enumerate(self.lines):
            if line.team is None and not line.is_bot:
                yield Flaw(position, "team", None, "expected 1 or 2, since the match has a result")
            elif line.result is None and not (line.is_bot or line.left):
                yield Flaw(position, "result", None, "expected win, loss or draw, as the other players have")
        claims = list(self._claims().items())
        for position, claim in claims[1:]:
            if claim != claims[0][1]:
                first = self.lines[claims[0][0]]
                problem = f"contradicts the {first.result} of {first.player_id} on team {first.team}"
                yield Flaw(position, "result", self.lines[position].result, problem)
                break

    def _claims(self) -> dict[int, Winner]:
        """The winner according to each line. Servers may give leavers a loss, so stayers come first."""
        claims = {
            position: _winner_by(line.team, line.result)
            for position, line in enumerate(self.lines)
            if line.team and line.result
        }
        return {
            position: claim for position, claim in claims.items() if not self.lines[position].left
        } or claims


class MatchFacts(NamedTuple):
    """A match as it is stored. An edit can give it a winner that its lines do not show."""

    report: MatchReport
    winner: int | None
    has_result: bool

    @classmethod
    def of(cls, report: MatchReport) -> "MatchFacts":
        return cls(report.with_both_scores_or_none(), report.winner, report.has_result)


def _winner_by(team: int, result: Result) -> Winner:
    if result == Result.DRAW:
        return Winner.DRAW
    return Winner(team if result == Result.WIN else 3 - team)


@lru_cache
def _winner(verdicts: frozenset[Verdict]) -> Winner | None:
    claims = set(_with_only(verdicts)._claims().values())
    return claims.pop() if len(claims) == 1 else None


@lru_cache
def _is_coherent(verdicts: frozenset[Verdict]) -> bool:
    return not any(_with_only(verdicts)._result_flaws())


def _with_only(verdicts: frozenset[Verdict]) -> MatchReport:
    lines = (
        ScoreLine("", team=team, result=result, left=left, is_bot=bot) for team, result, left, bot in verdicts
    )
    return MatchReport("", datetime.min.replace(tzinfo=UTC), Mode.DOMINION, tuple(lines))
