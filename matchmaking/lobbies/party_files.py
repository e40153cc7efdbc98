"""Balancing a lobby from a file of ratings, with no database."""

from collections import defaultdict
from typing import Any

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.layout import Id, Layout, Number, PlayerId
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from matchmaking.core.decisions import decide
from matchmaking.core.parties import Member
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import MAX_PLAYERS, CannotSplit
from ratings.core.rules import PUBLISHED

MAX_RATING = 1_000_000

LOBBY_FILE = Layout(
    "lobby",
    (
        PlayerId("player_id", required=True),
        Number("rating", -MAX_RATING, MAX_RATING, whole=False),
        Id("party_id"),
    ),
)


def balance_file(source: Source, match_id: str, rules: BalanceRules) -> tuple[dict[str, Any], list[str]]:
    """Returns the sides and their gap, and remarks for the person who asked."""
    file = TableFile(source, LOBBY_FILE)
    rows: dict[str, dict[str, Any]] = {}
    for number, values in file.rows():
        if values["player_id"] in rows:
            file.problems.add(number, "player_id", values["player_id"], "this player is already in the lobby")
        rows[values["player_id"]] = values
        if len(rows) > MAX_PLAYERS:
            raise Refusal(f"A lobby holds at most {MAX_PLAYERS} players, and row {number} is one more.")
    if rows and not file.has_column("rating"):
        raise Refusal("The header lacks the column rating.")

    ids = sorted(rows)
    parties = defaultdict(list)
    for key, player_id in enumerate(ids):
        row = rows[player_id]
        member = Member(key, row.get("rating", PUBLISHED.centre), PUBLISHED.start_rd)
        parties[row.get("party_id", key)].append(member)
    try:
        decision = decide([tuple(party) for party in parties.values()], match_id, PUBLISHED, rules)
    except CannotSplit as reason:
        raise Refusal(str(reason)) from None

    chosen = decision.chosen
    team_1, team_2 = ([ids[key] for key in sorted(team)] for team in (chosen.team_1, chosen.team_2))
    notes = [decision.explanation(), *file.notes()]
    if unrated := [player_id for player_id in ids if "rating" not in rows[player_id]]:
        notes.append(f"Counted at the starting rating, for lack of one: {', '.join(unrated)}.")
    return {"team_1": team_1, "team_2": team_2, "gap": round(chosen.gap, 9)}, notes
