"""Takes a person's ids and names out of text and JSON."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

MARK = "[erased]"
# A shorter name, such as "a", is far more often an ordinary word. Two Chinese characters are a whole name.
SHORTEST_WORD, SHORTEST_UNSPACED_WORD = 3, 2
LEAST_UNMISTAKABLE_ID = 1_000_000

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean put no space between a name and the next word.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\uff66-\uff9f\U00020000-\U0003ffff"
)
# Only these continue a word, so that "ash_matches.csv" is caught and "crash" is not.
_CONTINUES_A_WORD = f"[^\\W_{_UNSPACED}]"
# Their values are the game's or the product's, even where a player happens to be called the same.
_NOT_PERSONAL = {"mode", "result", "played_at", "killed_at", "class", "weapon"}
_PLAYER_IDS = {"player_id", "killer_id", "victim_id"}
_OUR_FIELDS = {
    *_NOT_PERSONAL,
    *_PLAYER_IDS,
    *("match_id", "players", "player_name", "party_id", "team", "kills", "arms_level", "pvp_stats"),
    *("exiles", "assists", "times_exiled", "damage", "left", "joined_late", "is_bot", "placement"),
}


class Words:
    """Finds a person's names and ids in free text, but never inside a longer name among `others`."""

    def __init__(self, own: Iterable[str], others: Iterable[str] = ()) -> None:
        self._own = _any_of(own)
        similar = [name for name in others if self._own.search(name)]
        self._shared = _any_of(name for name in similar if self._own.fullmatch(name))
        self._longer = _any_of(name for name in similar if not self._own.fullmatch(name))

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = [word.span() for word in self._own.finditer(text)]
        theirs = [name.span() for name in self._longer.finditer(text)] if found else []
        return [(start, end) for start, end in found if not any(a <= start and end <= b for a, b in theirs)]

    def is_shared(self, word: str) -> bool:
        """Says whether someone else goes by exactly this too."""
        return bool(self._shared.fullmatch(word))

    def erase(self, text: str) -> str:
        return replaced(text, self.spans(text))


def replaced(text: str, spans: list[tuple[int, int]], mark: str = MARK) -> str:
    for start, end in reversed(spans):
        text = text[:start] + mark + text[end:]
    return text


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    forms = set()
    for word in words:
        shortest = SHORTEST_UNSPACED_WORD if re.search(f"[{_UNSPACED}]", word) else SHORTEST_WORD
        if len(word.strip()) >= shortest:
            forms |= {unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)}
    patterns = []
    for word in sorted(forms, key=lambda word: (-len(word), word)):
        before = f"(?<!{_CONTINUES_A_WORD})" if re.match(_CONTINUES_A_WORD, word[0]) else ""
        after = f"(?!{_CONTINUES_A_WORD})" if re.match(_CONTINUES_A_WORD, word[-1]) else ""
        # A file's name often has something else in place of a space.
        patterns.append(before + r"[\s_.-]*".join(map(re.escape, word.split())) + after)
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


class Redactor:
    """Cleans a result's body. `clean_text` gets every piece of free text, in order."""

    def __init__(
        self,
        stand_ins: Mapping[str, str],
        clean_text: Callable[[str], str],
        match_ids: Mapping[str, str] | None = None,
    ) -> None:
        """`stand_ins` replace the person's own ids, and `match_ids` the ids that held one."""
        self._stand_ins, self._clean_text, self._match_ids = stand_ins, clean_text, match_ids or {}

    def json_text(self, text: str) -> str:
        """Leaves the text untouched, spacing and all, unless it mentions the person."""
        if not text:
            return text
        sent = json.loads(text, strict=False)
        cleaned = json.dumps(self.value(sent))
        return text if cleaned == json.dumps(sent) else cleaned

    def value(self, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return self._object(value)
        if isinstance(value, list | tuple):
            return [self.value(item, field) for item in value]
        if field in _NOT_PERSONAL:
            return value
        if field == "match_id":
            return self._match_ids.get(str(value).strip(), value)
        if field.endswith("_id") and isinstance(value, str | int):
            known = str(value).strip()
            if known in self._stand_ins or field in _PLAYER_IDS:
                return self._stand_ins.get(known, value)
        if type(value) is int and value >= LEAST_UNMISTAKABLE_ID:
            return self._stand_ins.get(str(value), value)
        return self._clean_text(value) if isinstance(value, str) else value

    def _object(self, fields: dict[str, Any]) -> dict[str, Any]:
        if str(fields.get("player_id")).strip() in self._stand_ins:
            # Any unknown text beside their id, such as an address, is theirs too.
            kept = _OUR_FIELDS - {"player_name"}
            fields = {
                name: v for name, v in fields.items() if name in kept or not isinstance(v, str | dict | list)
            }
            fields.pop("discord_id", None)
            fields.pop("player_name", None)
        cleaned = {}
        for name, value in fields.items():
            # Someone else's line keeps its name, however much it resembles this person's.
            is_theirs = name == "player_name" and "player_id" in fields
            key = name if name in _OUR_FIELDS else self._stand_ins.get(name) or self._clean_text(name)
            cleaned[key] = value if is_theirs else self.value(value, name)
        return cleaned
