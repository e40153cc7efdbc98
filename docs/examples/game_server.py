"""A client to copy into a game server or a bot. It needs only Python's standard library.

Run by itself, it plays one game: python game_server.py SITE_ADDRESS KEY [OUTBOX_FOLDER]
"""

import json
import logging
import sys
import time
import uuid
from http.client import HTTPException
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

logger = logging.getLogger(__name__)


class Lobby(TypedDict):
    match_id: str
    team_1: list[str]
    team_2: list[str]
    reason: NotRequired[str]


class Receipt(TypedDict):
    match_id: str
    status: Literal["accepted", "duplicate", "refiled", "held"]


class Unreachable(Exception):
    """The same request may succeed later."""


class Refused(Exception):
    """The same request will fail again."""


class Client:
    def __init__(self, site: str, key: str, outbox: Path, tries: int = 4) -> None:
        self._site, self._key, self._outbox, self._tries = site.rstrip("/"), key, outbox, tries
        outbox.mkdir(parents=True, exist_ok=True)

    def form_lobby(self, mode: str, parties: list[list[str]]) -> Lobby:
        """Players are waiting, so it asks once, and falls back on the order in which they joined."""
        match_id = str(uuid.uuid4())
        try:
            return self.call("lobbies", {"match_id": match_id, "mode": mode, "parties": parties}, tries=1)
        except Unreachable:
            teams: list[list[str]] = [[], []]
            for party in parties:
                min(teams, key=len).extend(party)
            return {"match_id": match_id, "team_1": teams[0], "team_2": teams[1]}

    def substitute(self, lobby: Lobby, going: str, coming: str) -> Lobby:
        return self.call(_path(lobby, "substitute"), {"out": going, "in": coming})

    def leave(self, lobby: Lobby, party: list[str]) -> Lobby:
        return self.call(_path(lobby, "leave"), {"party": party})

    def reroll(self, lobby: Lobby, attempt: int) -> Lobby:
        return self.call(_path(lobby, "reroll"), {"attempt": attempt})

    def cancel(self, lobby: Lobby, reason: str = "") -> Lobby:
        return self.call(_path(lobby, "cancel"), {"reason": reason})

    def report(self, lobby: Lobby, mode: str, winner: Literal[1, 2, "draw"]) -> list[Receipt]:
        """Puts the result on disk first. It is a whole scoreboard, since the site may not know the lobby."""
        players = [
            {
                "player_id": player_id,
                "team": team,
                "result": "draw" if winner == "draw" else "win" if team == winner else "loss",
            }
            for team, side in ((1, lobby["team_1"]), (2, lobby["team_2"]))
            for player_id in side
        ]
        result = {"match_id": lobby["match_id"], "played_at": time.time(), "mode": mode, "players": players}
        unfinished = self._outbox / f"{time.time_ns()}-{uuid.uuid4()}.part"
        unfinished.write_text(json.dumps(result))
        unfinished.rename(unfinished.with_suffix(".json"))  # A crash cannot leave half a file to be sent.
        return self.send_waiting()

    def send_waiting(self) -> list[Receipt]:
        """Call it at start-up too, and now and then."""
        receipts = []
        for file in sorted(self._outbox.glob("*.json")):
            try:
                receipts.append(self.call("results", json.loads(file.read_text())))
                file.unlink()
            except Refused as refusal:
                logger.error("%s was refused, and is kept for staff: %s", file, refusal)
                file.rename(file.with_suffix(".refused"))
            except Unreachable as trouble:
                logger.warning("Results wait in %s: %s", self._outbox, trouble)
                break
        return receipts

    def call(self, path: str, body: dict[str, Any] | None = None, tries: int | None = None) -> Any:
        """Without a body it is a GET. Every call is safe to repeat."""
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        request = Request(
            f"{self._site}/api/v1/{path}", None if body is None else json.dumps(body).encode(), headers
        )
        asked_wait, trouble = 0, ""
        for attempt in range(tries or self._tries):
            time.sleep(max(asked_wait, 2**attempt - 1))
            try:
                with urlopen(request, timeout=3) as response:
                    answer = json.load(response)
            except HTTPError as error:
                trouble = f"{error.code} {error.read().decode(errors='replace')}"
                # After a 401 a result is kept, for when there is a working key.
                if error.code < 500 and error.code not in (401, 429):
                    raise Refused(trouble) from None
                asked_wait = int(error.headers.get("Retry-After", 0))
            except (OSError, HTTPException, ValueError) as error:
                trouble = str(error)
            else:
                for remark in ("reason", "warnings", "ignored"):
                    if remark in answer:
                        logger.warning("%s has %s: %s", path, remark, answer[remark])
                return answer
        raise Unreachable(trouble)


def _path(lobby: Lobby, verb: str) -> str:
    return f"lobbies/{quote(lobby['match_id'], safe='')}/{verb}"


if __name__ == "__main__":
    client = Client(sys.argv[1], sys.argv[2], Path(sys.argv[3] if len(sys.argv) > 3 else "outbox"))
    game = client.form_lobby("dominion", [["ash", "birch"], ["cedar"], ["elm"]])
    print(client.report(game, "dominion", winner=1))
