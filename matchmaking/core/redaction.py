"""Takes a person's ids and names out of text and JSON."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

MARK = "[erased]"
# A shorter name, such as "a", is far more often an ordinary word.
SHORTEST_IN_PROSE = 3
LEAST_UNMISTAKABLE_ID = 1_000_000
# Their values are the game's or the product's, even where a player happens to be called the same.
_NOT_PERSONAL = {"match_id", "mode", "result", "played_at", "path"}


class Redactor:
    def __init__(self, stand_ins: Mapping[str, str], names: Iterable[str]) -> None:
        """`stand_ins` gives the id that replaces each of the person's own."""
        self._stand_ins, self._names = stand_ins, set(names)
        words = sorted(
            (w for w in {*stand_ins, *self._names} if len(w) >= SHORTEST_IN_PROSE), key=len, reverse=True
        )
        # Only letters and digits continue a word, so that "ash_matches.csv" is caught and "crash" is not.
        self._in_prose = re.compile(
            rf"(?<![^\W_])({'|'.join(map(re.escape, words)) or '(?!)'})(?![^\W_])", re.IGNORECASE
        )

    def text(self, text: str) -> str:
        return self._in_prose.sub(MARK, text)

    def json_text(self, text: str) -> str:
        """Untouched, spacing and all, unless it mentions the person."""
        if not text:
            return text
        sent = json.loads(text, strict=False)
        return text if (cleaned := self.value(sent)) == sent else json.dumps(cleaned)

    def value(self, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return self._object(value)
        if isinstance(value, list | tuple):
            return [self.value(item, field) for item in value]
        if field in _NOT_PERSONAL:
            return value
        if field.endswith("_id") and isinstance(value, str | int):
            known = str(value).strip()
            if known in self._stand_ins or field == "player_id":
                return self._stand_ins.get(known, value)
        if type(value) is int and value >= LEAST_UNMISTAKABLE_ID:
            return self._stand_ins.get(str(value), value)
        return self.text(value) if isinstance(value, str) else value

    def _object(self, fields: dict[str, Any]) -> dict[str, Any]:
        if str(fields.get("player_id")).strip() in self._stand_ins:
            # Any unknown text beside their id, such as an address, is theirs too.
            kept = _NOT_PERSONAL | {"player_id", "party_id", "class"}
            fields = {
                name: v for name, v in fields.items() if name in kept or not isinstance(v, str | dict | list)
            }
            fields.pop("discord_id", None)
        # Someone else's line keeps its name, however much it resembles this person's.
        spared = {"player_name"} if "player_id" in fields else set()
        return {
            self._stand_ins.get(name, name): value if name in spared else self.value(value, name)
            for name, value in fields.items()
        }
