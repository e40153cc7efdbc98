"""The least that a game server does: it asks for sides, and says who won.

It fails if the site is down, so copy `game_server.py` for real games.
Run it with: python smallest.py SITE_ADDRESS KEY
"""

import json
import sys
import uuid
from typing import Any
from urllib.request import Request, urlopen


def call(path: str, body: dict[str, Any]) -> Any:
    site, key = sys.argv[1:]
    request = Request(f"{site}/api/v1/{path}", json.dumps(body).encode(), {"Authorization": f"Bearer {key}"})
    with urlopen(request, timeout=3) as answer:
        return json.load(answer)


match_id, parties = str(uuid.uuid4()), [["ash", "birch"], ["cedar"], ["elm"]]
print(call("lobbies", {"match_id": match_id, "mode": "dominion", "parties": parties}))
print(call(f"lobbies/{match_id}/result", {"winner": 1}))
