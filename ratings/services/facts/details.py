"""Scores, maps and durations, which a match can be given after its result. Writers hold `ratings_lock`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from elefrac_admin.db.bulk import update_rows
from ratings.core.reports import MATCH_DETAILS, MatchReport
from ratings.models import Match, Participant
from ratings.services.facts.changes import Touched
from ratings.services.players.identities import known_keys


class Filling(NamedTuple):
    """What a report has that its stored match lacks. `scores` is by the key of each player's account."""

    match: int
    details: dict[str, Any]
    scores: dict[str, float]


def compare_details(reports: Mapping[Match, MatchReport]) -> tuple[list[Filling], dict[Match, list[str]]]:
    """Returns what these reports of stored games would fill in, and the fields in which they differ."""
    scored = {match: r for match, r in reports.items() if any(line.score is not None for line in r.humans)}
    accounts = known_keys(line.player_id for report in scored.values() for line in report.humans)
    lines = Participant.objects.filter(match__among=[match.pk for match in scored])
    edited = {
        key: was for match in scored for key, was in (match.before_edits or {}).get("scores", {}).items()
    }
    stored = {
        (match, account): edited.get(str(key), {}).get("score", score)
        for key, match, account, score in lines.values_list("pk", "match", "account", "score")
    }
    fillings, differences = [], {}
    for match, report in reports.items():
        filling, differing = Filling(match.pk, {}, {}), []
        before_edits = match.before_edits or {}
        for name in MATCH_DETAILS:
            sent = getattr(report, name)
            kept = before_edits.get("details", {}).get(name, getattr(match, name))
            if sent is not None and kept in (None, ""):
                filling.details[name] = sent
            elif sent is not None and sent != kept:
                differing.append(name)
        for line in report.humans if match in scored else ():
            seat = match.pk, accounts.get(line.player_id)
            if line.score is None or seat not in stored or stored[seat] == line.score:
                continue
            if stored[seat] is None:
                filling.scores[str(seat[1])] = line.score
            elif "score" not in differing:
                differing.append("score")
        if filling.details or filling.scores:
            fillings.append(filling)
        if differing:
            differences[match] = differing
    return fillings, differences


def fill_in(fillings: Sequence[Filling], touched: Touched, *, take_back: bool = False) -> None:
    """Filling replaces no value, and taking back removes only the values that were filled in."""
    by_match = {filling.match: filling for filling in fillings}

    def new_value(kept: Any, filled: Any, empty: Any) -> Any:
        old, new = (filled, empty) if take_back else (empty, filled)
        return new if filled is not None and kept == old else kept

    rows = []
    for key, played_at, *kept in Match.objects.filter(pk__among=by_match).values_list(
        "pk", "played_at", *MATCH_DETAILS
    ):
        filled = by_match[key].details
        values = zip(MATCH_DETAILS, kept, strict=True)
        rows.append(
            (*(new_value(v, filled.get(name), "" if name == "map" else None) for name, v in values), key)
        )
        touched.matches.append(key)
        touched.reach_back_to(played_at)
    update_rows(Match, MATCH_DETAILS, rows)
    lines = Participant.objects.filter(
        match__among=[key for key, filling in by_match.items() if filling.scores]
    )
    scores = [
        (new_value(score, by_match[match].scores.get(str(account)), None), key)
        for key, match, account, score in lines.values_list("pk", "match", "account", "score")
    ]
    update_rows(Participant, ["score"], scores)
