"""Where two versions of one match differ."""

from typing import Any, NamedTuple

from ratings.core.reports import LINE_DETAILS, MATCH_DETAILS, MatchFacts, MatchReport

_OF_A_MATCH = ("played_at", "played_on", "mode", "pvp_stats", *MATCH_DETAILS)
_OF_A_LINE = (
    *("team", "result", "left", "joined_late", "placement"),
    *("exiles", "assists", "times_exiled", "damage", *LINE_DETAILS),
)


class Difference(NamedTuple):
    """`player_id` is empty for a field of the match itself."""

    player_id: str
    field: str
    stored: Any
    due: Any


def differences(stored: MatchFacts, due: MatchFacts) -> list[Difference]:
    """Names are left out, and so is all of a bot but its score, which may come late."""
    before, after = _values(stored), _values(due)
    return [
        Difference(*key, before.get(key), after.get(key))
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def contradicted_details(kept: MatchReport, sent: MatchReport) -> list[str]:
    """Names the details that both reports have, and that differ. Their lines must be in the same order."""
    pairs = [(name, getattr(kept, name), getattr(sent, name)) for name in MATCH_DETAILS]
    pairs += [
        (name, getattr(ours, name), getattr(theirs, name))
        for ours, theirs in zip(kept.lines, sent.lines, strict=True)
        for name in LINE_DETAILS
    ]
    differing = (name for name, ours, theirs in pairs if None not in (ours, theirs) and ours != theirs)
    return list(dict.fromkeys(differing))


def _values(facts: MatchFacts) -> dict[tuple[str, str], Any]:
    report, parties = facts.report, facts.report.party_numbers()
    values: dict[tuple[str, str], Any] = {
        ("", "winner"): facts.winner,
        ("", "has_result"): facts.has_result,
        ("", "fingerprint"): report.fingerprint(),
    }
    values |= {("", name): getattr(report, name) for name in _OF_A_MATCH}
    values["", "map"] = report.map or None
    values["", "bots' scores"] = sorted(
        line.score for line in report.lines if line.is_bot and line.score is not None
    )
    for line in report.humans:
        values[line.player_id, "played"] = True
        values[line.player_id, "party"] = parties.get(line.player_id)
        values |= {(line.player_id, name): getattr(line, name) for name in _OF_A_LINE}
    return values
