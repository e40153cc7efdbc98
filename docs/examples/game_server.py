"""A client to copy into a game server or a bot. It needs only Python's standard library.

No player waits for the site for more than a second. With no answer, the client makes or changes the lobby
itself, and tells the site later. What the site has yet to hear waits in the outbox folder.

Run by itself, it plays one game: python game_server.py SITE_ADDRESS KEY [OUTBOX_FOLDER]
For the least that works, see `smallest.py`.
"""

import hashlib
import json
import logging
import random
import sys
import threading
import time
import uuid
from collections.abc import Mapping
from concurrent.futures import Future
from http.client import HTTPException
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NotRequired, TypedDict, cast
from urllib.error import HTTPError
from urllib.parse import quote, unquote
from urllib.request import Request, urlopen

logger = logging.getLogger(__name__)

# Players wait for the first of these. The rest of their second is for splitting the lobby here.
LOBBY_SECONDS, OTHER_SECONDS = 0.7, 3.0
# The site never splits these, so their teams are None. Add any of your own that are like them.
MODES_WITHOUT_SIDES = {"battle_royale", "free_for_all", "custom"}
Parties = list[list[str]]


class Lobby(TypedDict):
    """Pass the latest one to each call. It holds all that is needed to carry on without the site.

    The teams of a lobby that is not split are None.
    """

    match_id: str
    team_1: list[str]
    team_2: list[str]
    reason: NotRequired[str]
    state: NotRequired[str]
    mode: NotRequired[str]
    formed_at: NotRequired[float]
    parties: NotRequired[Parties]
    joined_late: NotRequired[list[str]]
    # One side of each split that it has been rerolled from.
    earlier_sides: NotRequired[Parties]


class Receipt(TypedDict):
    match_id: str
    status: Literal["accepted", "duplicate", "refiled", "held"]


class Unreachable(Exception):
    """The same request may succeed later."""

    def __init__(self, trouble: str, wait: int = 0) -> None:
        super().__init__(trouble)
        self.wait = wait


class Refused(Exception):
    """The same request will fail again."""


class Client:
    def __init__(
        self, site: str, key: str, outbox: Path, tries: int = 4, ratings: Path | None = None
    ) -> None:
        """`ratings` is a file for a copy of the ratings. Keeping one needs a key with that power."""
        self._site, self._key, self._outbox, self._tries = site.rstrip("/"), key, outbox, tries
        outbox.mkdir(parents=True, exist_ok=True)
        self._ratings_file, self._outbox_lock = ratings, threading.Lock()
        self._copy: dict[str, Any] = {"next": "", "modes": {}}
        if ratings and ratings.exists():
            self._copy = json.loads(ratings.read_text())

    def form_lobby(self, mode: str, parties: Parties) -> Lobby:
        """Asks the site for sides."""
        lobby = _new_lobby(mode, parties)
        asked = {"match_id": lobby["match_id"], "mode": mode, "parties": parties}
        try:
            return cast(Lobby, lobby | self.call("lobbies", asked))
        except Unreachable:
            if mode in MODES_WITHOUT_SIDES or len(parties) < 2:
                self._keep_call(lobby, "lobbies", asked | {"formed_at": lobby["formed_at"]})
                return cast(Lobby, lobby | {"team_1": None, "team_2": None})
            return self._keep_sides(_with_sides(lobby, *split(parties, self.ratings_in(mode))))

    def record_lobby(
        self, mode: str, team_1: list[str], team_2: list[str], parties: Parties | None = None
    ) -> Lobby:
        """Takes sides that your own matchmaker made. It asks nothing: they go with the lobby's next call."""
        return self._keep_sides(_with_sides(_new_lobby(mode, parties or []), team_1, team_2))

    def join(self, lobby: Lobby, party: list[str]) -> Lobby:
        """Adds a party that comes late."""
        if set(party) <= set(_players_in(lobby)):
            return lobby
        joined = lobby.copy()
        joined["parties"] = [*_parties_in(lobby), party]
        joined["joined_late"] = [*lobby.get("joined_late", []), *party]
        try:
            team = self.call(_path(lobby, "join"), {"party": party})["team"]
            return _with_party(joined, party, team)
        except Unreachable:
            rating = _rated(_players_in(lobby), self.ratings_in(lobby.get("mode", "")))
            one, two = ((len(side), sum(rating[who] for who in side)) for side in _sides_of(lobby))
            team = 1 if one <= two else 2
            return self._keep_change(_with_party(joined, party, team), "join", {"party": party, "team": team})

    def substitute(self, lobby: Lobby, going: str, coming: str) -> Lobby:
        return self._change(_without(lobby, [going], [coming]), "substitute", {"out": going, "in": coming})

    def leave(self, lobby: Lobby, party: list[str]) -> Lobby:
        return self._change(_without(lobby, party, []), "leave", {"party": party})

    def reroll(self, lobby: Lobby, attempt: int) -> Lobby:
        lobby = lobby.copy()
        had = lobby["earlier_sides"] = [*lobby.get("earlier_sides", []), _sides_of(lobby)[0]]
        try:
            return cast(Lobby, lobby | self.call(_path(lobby, "reroll"), {"attempt": attempt}))
        except Unreachable:
            if lobby["team_1"] is None or len(parties := _parties_in(lobby)) < 2:
                return lobby
            ratings = self.ratings_in(lobby.get("mode", ""))
            return self._keep_sides(_with_sides(lobby, *split(parties, ratings, had)))

    def cancel(self, lobby: Lobby, reason: str = "") -> Lobby:
        try:
            return cast(Lobby, lobby | self.call(_path(lobby, "cancel"), {"reason": reason}))
        except Unreachable:
            self._keep_call(lobby, _path(lobby, "cancel"), {"reason": reason})
            return lobby | {"state": "cancelled"}

    def report(
        self,
        lobby: Lobby,
        mode: str,
        winner: Literal[1, 2, "draw"] | None,
        details: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> list[Receipt]:
        """Puts the result on disk first.

        `details` adds fields by player, such as exiles or rating_after. With no sides, give each a placement.
        """
        players = []
        for player_id in _players_in(lobby):
            line = {"player_id": player_id, "joined_late": player_id in lobby.get("joined_late", ())}
            if lobby["team_1"] is not None and winner:
                team = 1 if player_id in lobby["team_1"] else 2
                line |= {
                    "team": team,
                    "result": "draw" if winner == "draw" else "win" if team == winner else "loss",
                }
            players.append({**line, **(details or {}).get(player_id, {})})
        result = {"match_id": lobby["match_id"], "played_at": time.time(), "mode": mode, "players": players}
        request_id = str(uuid.uuid4())
        _save(self._outbox / f"{time.time_ns()}-{request_id}.json", result | {"request_id": request_id})
        return self.send_waiting()

    def send_waiting(self) -> list[Receipt]:
        """Sends the lobbies, and then the results. Call it at start-up too, and now and then."""
        receipts = []
        try:
            for file in [*sorted(self._outbox.glob("*.lobby")), *sorted(self._outbox.glob("*.json"))]:
                answer = self._send_file(file, time.monotonic() + OTHER_SECONDS)
                receipts += [answer] if answer and file.suffix == ".json" else []
        except Unreachable as trouble:
            logger.warning("Games wait in %s: %s", self._outbox, trouble)
        return receipts

    def refresh_ratings(self) -> bool:
        """Brings the copy up to date, and says if it could. Call it after each game, and now and then."""
        pages: list[Any] = [{"next": self._copy["next"], "more": True, "players": []}]
        try:
            while pages[-1]["more"]:
                pages.append(self.call(f"ratings?after={pages[-1]['next']}", tries=1))
        except Unreachable as trouble:
            logger.warning("The ratings stay as they were: %s", trouble)
            return False
        if pages[-1]["next"] != self._copy["next"]:
            modes = {mode: dict(ratings) for mode, ratings in self._copy["modes"].items()}
            for page in pages:
                if page.get("reset"):
                    modes = {}
                for entry in page["players"]:
                    modes.setdefault(entry.get("mode", ""), {})[entry["player_id"]] = entry["rating"]
            self._copy = {"next": pages[-1]["next"], "modes": modes}
            if self._ratings_file:
                _save(self._ratings_file, self._copy)
        return True

    def ratings_in(self, mode: str) -> dict[str, float]:
        """Gives the copy, by player id. Never show these to players."""
        modes = self._copy["modes"]
        return modes.get(mode) or modes.get("", {})

    def call(self, path: str, body: dict[str, Any] | None = None, tries: int | None = None) -> Any:
        """Without a body it is a GET. Players wait for a call on a lobby, so that gets one short try."""
        if body is not None:
            body = {"request_id": str(uuid.uuid4()), **body}
        kind, _, rest = path.partition("/")
        if kind == "lobbies":
            deadline = time.monotonic() + LOBBY_SECONDS
            for file in sorted(self._outbox.glob(f"*-{_mark(unquote(rest.split('/')[0]))}.lobby")):
                self._send_file(file, deadline)
            return self._ask(path, body, deadline)
        for attempt in range(1, tries or self._tries):
            try:
                return self._ask(path, body, time.monotonic() + OTHER_SECONDS)
            except Unreachable as trouble:
                time.sleep(max(trouble.wait, 2**attempt - 1))
        return self._ask(path, body, time.monotonic() + OTHER_SECONDS)

    def _change(self, changed: Lobby, verb: str, body: dict[str, Any]) -> Lobby:
        try:
            return cast(Lobby, changed | self.call(_path(changed, verb), body))
        except Unreachable:
            return self._keep_change(changed, verb, body)

    def _keep_change(self, changed: Lobby, verb: str, body: dict[str, Any]) -> Lobby:
        """A lobby with two sides is sent whole. For any other, the call itself waits."""
        if all(_sides_of(changed)):
            return self._keep_sides(changed)
        self._keep_call(changed, _path(changed, verb), body)
        return changed

    def _keep_sides(self, lobby: Lobby) -> Lobby:
        """The site may have a version of this lobby, if only its answer was lost. This replaces that."""
        body = {name: lobby.get(name) for name in ("match_id", "mode", "team_1", "team_2", "formed_at")}
        self._keep_call(lobby, "lobbies", body | {"parties": _parties_in(lobby), "replace": True})
        return lobby

    def _keep_call(self, lobby: Lobby, path: str, body: dict[str, Any]) -> None:
        kept = {"path": path, "body": body | {"request_id": str(uuid.uuid4())}}
        with self._outbox_lock:
            # The calls go in the order of their files' names, even if the clock is coarse or is set back.
            last = max((int(file.name.split("-")[0]) for file in self._outbox.glob("*.lobby")), default=0)
            _save(self._outbox / f"{max(last + 1, time.time_ns())}-{_mark(lobby['match_id'])}.lobby", kept)

    def _send_file(self, file: Path, deadline: float) -> Any:
        try:
            kept = json.loads(file.read_text())
        except FileNotFoundError:  # Another thread has sent it.
            return None
        path, body = (kept["path"], kept["body"]) if file.suffix == ".lobby" else ("results", kept)
        answer = None
        try:
            answer = self._ask(path, body, deadline)
        except Refused as refusal:
            logger.error("%s was refused, and is kept for staff: %s", file, refusal)
            _save(file.with_suffix(".refused"), kept)
        file.unlink(missing_ok=True)
        return answer

    def _ask(self, path: str, body: dict[str, Any] | None, deadline: float) -> Any:
        """A socket's timeout covers neither a slow name lookup nor a trickling answer, so a thread asks."""
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request, outcome = Request(f"{self._site}/api/v1/{path}", data, headers), Future[Any]()
        threading.Thread(target=_fetch, args=(request, outcome), daemon=True).start()
        try:
            answer = outcome.result(max(0.0, deadline - time.monotonic()))
        except TimeoutError:
            raise Unreachable("The site did not answer in time.") from None
        for remark in ("reason", "warnings", "ignored"):
            if remark in answer:
                logger.warning("%s has %s: %s", path, remark, answer[remark])
        return answer


def _fetch(request: Request, outcome: "Future[Any]") -> None:
    try:
        try:
            with urlopen(request, timeout=OTHER_SECONDS) as response:
                outcome.set_result(json.load(response))
        except HTTPError as error:
            trouble = f"{error.code} {error.read().decode(errors='replace')}"
            # After a 401 a result is kept, for when there is a working key.
            is_final = error.code < 500 and error.code not in (401, 429)
            wait = int(error.headers.get("Retry-After", 0))
            outcome.set_exception(Refused(trouble) if is_final else Unreachable(trouble, wait))
    except (OSError, HTTPException, ValueError) as error:
        outcome.set_exception(Unreachable(str(error)))


def split(
    parties: Parties, ratings: Mapping[str, float], had: Parties | None = None
) -> tuple[list[str], list[str]]:
    """Gives the most even head count with parties whole and, of those splits, the closest mean ratings.

    It tries every split of up to 12 parties, and a sample beyond that. It avoids the sides in `had`.
    """
    everyone = [player for party in parties for player in party]
    rating = _rated(everyone, ratings)
    most_kept = max(1, 100_000 // len(parties) ** 2)
    # It holds the ways to make side 1, by head count. The first party is in all of them.
    ways: dict[int, list[tuple[str, ...]]] = {len(parties[0]): [tuple(parties[0])]}
    for party in parties[1:]:
        for count in sorted(ways, reverse=True):
            larger = ways.setdefault(count + len(party), [])
            larger += [(*side, *party) for side in ways[count]]
            if len(larger) > most_kept:
                larger[:] = random.sample(larger, most_kept)

    def with_the_rest(side: tuple[str, ...]) -> tuple[list[str], list[str]]:
        return list(side), [player for player in everyone if player not in side]

    def demerit(sides: tuple[list[str], list[str]]) -> tuple[bool, float]:
        is_old = any(set(old) in map(set, sides) for old in had or ())
        first, second = (fmean(rating[player] for player in side) if side else 0 for side in sides)
        return is_old, abs(first - second)

    evenest = min(abs(2 * count - len(everyone)) for count in ways)
    even = (side for count in ways if abs(2 * count - len(everyone)) == evenest for side in ways[count])
    return min(map(with_the_rest, even), key=demerit)


def _rated(players: list[str], ratings: Mapping[str, float]) -> dict[str, float]:
    """Whoever is not in the copy counts as an average player of this group."""
    known = [ratings[player] for player in players if player in ratings]
    average = fmean(known) if known else 0.0
    return {player: ratings.get(player, average) for player in players}


def _new_lobby(mode: str, parties: Parties) -> Lobby:
    match_id = str(uuid.uuid4())
    return Lobby(match_id=match_id, team_1=[], team_2=[], mode=mode, formed_at=time.time(), parties=parties)


def _with_sides(lobby: Lobby, team_1: list[str], team_2: list[str]) -> Lobby:
    return lobby | {"team_1": team_1, "team_2": team_2}


def _with_party(lobby: Lobby, party: list[str], team: int | None) -> Lobby:
    if lobby["team_1"] is None:
        return lobby
    one, two = _sides_of(lobby)
    return _with_sides(lobby, one + party, two) if team == 1 else _with_sides(lobby, one, two + party)


def _without(lobby: Lobby, going: list[str], coming: list[str]) -> Lobby:
    """Whoever is `coming` takes that side, as a solo. A repeat changes nothing."""

    def changed(side: list[str]) -> list[str]:
        rest = [player for player in side if player not in going]
        return rest + coming if rest != side else side

    parties = ([player for player in party if player not in going] for party in _parties_in(lobby))
    solos = [[player] for player in coming if player not in _players_in(lobby)]
    lobby = lobby | {"parties": [party for party in parties if party] + solos}
    return lobby if lobby["team_1"] is None else _with_sides(lobby, *map(changed, _sides_of(lobby)))


def _sides_of(lobby: Lobby) -> tuple[list[str], list[str]]:
    return lobby["team_1"] or [], lobby["team_2"] or []


def _players_in(lobby: Lobby) -> list[str]:
    groups = lobby.get("parties", []) if lobby["team_1"] is None else _sides_of(lobby)
    return [player for group in groups for player in group]


def _parties_in(lobby: Lobby) -> Parties:
    """Whoever is in none that is known is a solo."""
    present = _players_in(lobby)
    parties = [[player for player in party if player in present] for party in lobby.get("parties", [])]
    solos = [[player] for player in present if not any(player in party for party in parties)]
    return [party for party in parties if party] + solos


def _path(lobby: Lobby, verb: str) -> str:
    return f"lobbies/{quote(lobby['match_id'], safe='')}/{verb}"


def _mark(match_id: str) -> str:
    return hashlib.sha256(match_id.encode()).hexdigest()[:20]


def _save(file: Path, content: Any) -> None:
    """A crash cannot leave half a file."""
    unfinished = file.with_name(f"{uuid.uuid4()}.part")
    unfinished.write_text(json.dumps(content))
    unfinished.replace(file)


if __name__ == "__main__":
    client = Client(sys.argv[1], sys.argv[2], Path(sys.argv[3] if len(sys.argv) > 3 else "outbox"))
    game = client.form_lobby("dominion", [["ash", "birch"], ["cedar"], ["elm"]])
    print(client.report(game, "dominion", winner=1))
