"""Reads a result from a game server, however untidy it is.

1. A body that does not say which game it is, or who played, is refused.
2. A flaw in a part that is not rated is cleaned or dropped, with a warning.
3. A flaw in a rated part is noted, and holds the result for staff.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from elefrac_admin.names import composed, storable, tidy_name
from matchmaking.core.odd_teams import judge_odd_teams
from matchmaking.core.scores import team_scores
from matchmaking.results.bodies import MAX_KILLS, KillIn, ResultIn, ScoreLineIn
from matchmaking.servers.request_fields import NotAResult, Remark, is_blank, problem_in, read_fields
from ratings.core.records import Mode, has_sides
from ratings.core.reports import LINE_DETAILS, MAX_ROSTER, KillReport, MatchReport, ScoreLine

MATCH_FIELDS = ("match_id", "played_at", "mode", "pvp_stats")
NAME_FIELDS = ("player_name", "class")
DETAIL_FIELDS = (*LINE_DETAILS, "team_score")
RATED_LINE_FIELDS = tuple(
    name
    for name in ScoreLineIn.model_fields
    if name not in ("player_name", "player_class", "discord_id", *DETAIL_FIELDS)
)
_ID_FIELDS = ("match_id", "player_id", "party_id", "killer_id", "victim_id")


@dataclass
class Reading:
    """With `flaws`, the report holds what could be read, and is never filed."""

    report: MatchReport
    kills: list[KillReport] = field(default_factory=list)
    warnings: list[Remark] = field(default_factory=list)
    flaws: list[Remark] = field(default_factory=list)
    # Every player id in the body, those in the parts that were dropped too.
    mentioned: set[str] = field(default_factory=set)
    # It was made from a lobby and its winner, and not by the game.
    is_winner_only: bool = False


@dataclass
class _Row:
    """One entry of `players`: what was sent, what could be read of it, and what is wrong with the rest."""

    position: int
    sent: dict[str, Any]
    values: dict[str, Any]
    problems: dict[str, str]

    def remark(self, name: str, message: str) -> Remark:
        return Remark(f"players.{self.position}.{name}", message)

    @property
    def line(self) -> ScoreLine:
        known: dict[str, Any] = {"player_id": ""} | self.values
        return ScoreLine(**{name: known[name] for name in ScoreLine._fields if name in known})


def read_result(sent: Any, received_at: datetime) -> Reading:
    _require_a_game(sent)
    match, problems = read_fields(ResultIn, _with_ids_as_text(sent), only=MATCH_FIELDS)
    rows, mode = list(_rows(sent["players"])), match.get("mode")
    mentioned = {row.values["player_id"] for row in rows if "player_id" in row.values}

    warnings: list[Remark] = []
    rows = _without_spectators(rows, mode, warnings)
    for row in rows:
        warnings += _drop_what_is_not_rated(row, mode)
    kills = _read_kills(sent.get("kills"), warnings, mentioned)

    # The stand-ins for a time or mode that could not be read are harmless: a Custom Match is never rated.
    report = MatchReport(
        match.get("match_id") or storable(str(sent["match_id"])) or "?",
        match.get("played_at", received_at),
        mode or Mode.CUSTOM,
        tuple(row.line for row in rows),
        match.get("pvp_stats", True) and all(row.values.get("pvp_stats", True) for row in rows),
        **_read_details(sent, rows, warnings),
    )
    if report.scores_disagree:
        warnings.append(Remark("players", "the team scores disagree with the result, which stands"))
    if flaws := [*map(Remark._make, problems.items()), *_flaws_of_lines(report, rows)]:
        report = report._replace(pinned_fingerprint=_fingerprint_as_sent(sent))
    return Reading(report, kills, warnings, flaws, mentioned)


def _require_a_game(sent: Any) -> None:
    if not isinstance(sent, dict):
        raise NotAResult("body", "expected a JSON object")
    if not _could_be_an_id(sent.get("match_id")):
        raise NotAResult("match_id", "expected text that says which game this is")
    players = sent.get("players")
    if not isinstance(players, list) or not 1 <= len(players) <= MAX_ROSTER:
        raise NotAResult("players", f"expected a list of 1 to {MAX_ROSTER} players")
    if not any(isinstance(entry, dict) and _could_be_an_id(entry.get("player_id")) for entry in players):
        raise NotAResult("players.0.player_id", "expected text that says who played")


def _could_be_an_id(value: object) -> bool:
    return type(value) in (int, float) or (isinstance(value, str) and bool(value.strip()))


def _with_ids_as_text(entry: dict[str, Any]) -> dict[str, Any]:
    """Lua and JavaScript hold every number as a float. A large one keeps its exponent, as a sign of that."""
    floats = {name: entry[name] for name in _ID_FIELDS if type(entry.get(name)) is float}
    return entry | {
        name: repr(value).removesuffix(".0") for name, value in floats.items() if value.is_integer()
    }


def _rows(players: list[Any]) -> Iterator[_Row]:
    for position, entry in enumerate(players):
        sent = _with_ids_as_text(entry) if isinstance(entry, dict) else {}
        yield _Row(position, sent, *read_fields(ScoreLineIn, sent))


def _without_spectators(rows: list[_Row], mode: str | None, warnings: list[Remark]) -> list[_Row]:
    odd = {row.position: str(row.sent["team"]) for row in rows if "team" in row.problems}
    # Someone whose result is there, but unreadable, may well have played.
    decided = {row.position for row in rows if not is_blank(row.sent.get("result"))}
    verdict = judge_odd_teams(mode, {row.values.get("team") for row in rows}, odd, decided)
    if len(verdict.spectators) == len(rows):
        return rows
    if verdict.are_squads:
        warnings.append(Remark("players", f"{mode} has no sides, so every team was dropped"))
        for row in rows:
            row.values.pop("team", None)
            row.problems.pop("team", None)
    warnings += [
        Remark(f"players.{position}", "dropped as a spectator") for position in sorted(verdict.spectators)
    ]
    return [row for row in rows if row.position not in verdict.spectators]


def _drop_what_is_not_rated(row: _Row, mode: str | None) -> Iterator[Remark]:
    not_rated = ["discord_id", *NAME_FIELDS, *DETAIL_FIELDS]
    if mode and has_sides(mode):
        not_rated.append("placement")
    if row.values.get("is_bot"):  # only its being there counts
        not_rated = list(row.problems)
        row.values.setdefault("player_id", "bot")
    for name in not_rated:
        if problem := row.problems.pop(name, None):
            yield row.remark(name, f"dropped, because {problem}")
    for name in NAME_FIELDS:
        sent = row.sent.get(name)
        if isinstance(sent, str) and sent and (tidy := tidy_name(sent)) != (composed(sent.strip()) or None):
            yield row.remark(
                name, "cleaned of codes, or cut short" if tidy else "dropped, because it is blank"
            )


def _read_details(sent: dict[str, Any], rows: list[_Row], warnings: list[Remark]) -> dict[str, Any]:
    details, problems = read_fields(ResultIn, sent, only=("map", "duration"))
    warnings += [Remark(name, f"dropped, because {problem}") for name, problem in problems.items()]
    scores, differ = team_scores((row.values.get("team"), row.values.get("team_score")) for row in rows)
    if differ:
        warnings.append(Remark("players", "a team_score was dropped, because it differs within its side"))
    elif len(scores) == 1:
        warnings.append(Remark("players", "a team_score was dropped, because the other side has none"))
    return details | scores


def _flaws_of_lines(report: MatchReport, rows: list[_Row]) -> list[Remark]:
    unreadable = [row.remark(name, problem) for row in rows for name, problem in row.problems.items()]
    # A value that is missing for being unreadable would be reported a second time.
    return unreadable or [rows[flaw.position].remark(flaw.field, flaw.problem) for flaw in report.flaws()]


def _read_kills(sent: Any, warnings: list[Remark], mentioned: set[str]) -> list[KillReport]:
    if not sent:
        return []
    if not isinstance(sent, list) or len(sent) > MAX_KILLS:
        warnings.append(Remark("kills", f"dropped, because it is not a list of at most {MAX_KILLS:,} kills"))
        return []
    kills = []
    for position, entry in enumerate(sent):
        if isinstance(entry, dict):
            entry = _with_ids_as_text(entry)
            mentioned.update(
                storable(str(entry[name])) for name in ("killer_id", "victim_id") if name in entry
            )
        try:
            kills.append(KillReport(**dict(KillIn.model_validate(entry))))
        except ValidationError as invalid:
            error = invalid.errors(include_url=False)[0]
            path = ".".join(map(str, ("kills", position, *error["loc"])))
            warnings.append(Remark(path, f"the kill was dropped, because {problem_in(error)}"))
    return kills


def _fingerprint_as_sent(sent: dict[str, Any]) -> str:
    """This fingerprint is the same for a retry, and never that of a report that could be filed."""
    entries = (entry if isinstance(entry, dict) else {} for entry in sent["players"])
    lines = sorted(json.dumps([entry.get(name) for name in RATED_LINE_FIELDS]) for entry in entries)
    return hashlib.sha256(json.dumps([*map(sent.get, MATCH_FIELDS), lines]).encode()).hexdigest()
