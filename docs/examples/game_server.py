"""One match from a game server's side. Usage: python game_server.py SITE_ADDRESS KEY"""

import json
import sys
import time
import uuid
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

SITE, KEY = sys.argv[1:]


def call(path: str, body: dict[str, Any], tries: int) -> Any:
    """Every call is safe to repeat. Returns None if the site stays out of reach."""
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    asked_wait = 0
    for attempt in range(tries):
        time.sleep(max(asked_wait, min(60, 2**attempt - 1)))
        try:
            with urlopen(
                Request(f"{SITE}/api/v1/{path}", json.dumps(body).encode(), headers), timeout=3
            ) as answer:
                return json.load(answer)
        except HTTPError as refusal:
            if refusal.code in (429, 503):
                asked_wait = int(refusal.headers.get("Retry-After", 0))
            elif refusal.code < 500:  # sending the same again cannot help
                sys.exit(f"{refusal.code}: {refusal.read().decode()} for {json.dumps(body)}")
        except (OSError, HTTPException):
            pass
    return None


def in_join_order(parties: list[list[str]]) -> list[list[str]]:
    teams: list[list[str]] = [[], []]
    for party in parties:
        min(teams, key=len).extend(party)
    return teams


match_id, mode, parties = str(uuid.uuid4()), "dominion", [["ash", "birch"], ["cedar"], ["elm"]]

# Players are waiting, so ask once and fall back.
lobby = call("lobbies", {"match_id": match_id, "mode": mode, "parties": parties}, tries=1)
teams = [lobby["team_1"], lobby["team_2"]] if lobby and lobby["team_1"] else in_join_order(parties)

# The match is played, and team 1 wins. Nobody is waiting now, so keep trying.
players = [
    {"player_id": player_id, "team": number, "result": "win" if number == 1 else "loss"}
    for number, team in enumerate(teams, 1)
    for player_id in team
]
result = {"match_id": match_id, "played_at": int(time.time()), "mode": mode, "players": players}
print(call("results", result, tries=20))
