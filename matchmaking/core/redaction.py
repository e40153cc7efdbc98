"""Takes a person's ids and names out of text and JSON."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from typing import Any

from ratings.core.labels import LabelKind, Relabel, same_label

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
_NOT_PERSONAL = {"result", "played_at", "killed_at"}
_LABELS = {"map": LabelKind.MAP, "mode": LabelKind.MODE, "class": LabelKind.CLASS, "weapon": LabelKind.WEAPON}
_PLAYER_IDS = {"player_id", "killer_id", "victim_id"}
_TRUE = {"true", "t", "yes", "y", "on", "1", "1.0"}
# A file's name often has one of these in place of a space.
_SPACING = r"[\s_.-]*"
_OUR_FIELDS = {
    *_NOT_PERSONAL,
    *_LABELS,
    *_PLAYER_IDS,
    *("match_id", "players", "player_name", "party_id", "team", "kills", "arms_level", "pvp_stats"),
    *("exiles", "assists", "times_exiled", "damage", "left", "joined_late", "is_bot", "placement"),
    *("discord_id", "score", "team_score", "duration", "rating_after"),
}


class Words:
    """Finds a person's names and ids in free text, but never inside a longer name among `others`."""

    def __init__(self, own: Iterable[str], others: Iterable[str] = ()) -> None:
        self._own = _any_of(own)
        similar = [name for name in others if self._own.search(name)]
        self._shared = _any_of(name for name in similar if self._own.fullmatch(name))
        self._longer_names = [name for name in similar if not self.is_whole(name)]
        self._longer = _any_of(self._longer_names)

    def outside(self, labels: Iterable[str]) -> "Words":
        """Returns words that are not found inside these longer labels either."""
        narrower = copy(self)
        longer = [label for label in labels if self._own.search(label) and not self.is_whole(label)]
        narrower._longer_names = self._longer_names + longer
        narrower._longer = _any_of(narrower._longer_names)
        return narrower

    def is_whole(self, text: str) -> bool:
        """Says whether the text is one of the words, and nothing else."""
        return bool(self._own.fullmatch(text))

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = [word.span() for word in self._own.finditer(text)]
        theirs = [name.span() for name in self._longer.finditer(text)] if found else []
        return [(start, end) for start, end in found if not any(a <= start and end <= b for a, b in theirs)]

    def is_shared(self, word: str) -> bool:
        """Says whether someone else goes by exactly this too."""
        return bool(self._shared.fullmatch(word))

    def erase(self, text: str) -> str:
        return replaced(text, self.spans(text))


class Quotes:
    """Gives labels their stand-ins in free text, but never inside a longer label among `others`."""

    def __init__(self, stand_ins: Mapping[str, str], others: Iterable[str]) -> None:
        self._labels = Words(stand_ins, others)
        self._stand_ins = {_squeezed(label): stand_in for label, stand_in in stand_ins.items()}

    def replaced(self, text: str) -> str:
        for start, end in reversed(self._labels.spans(text)):
            text = text[:start] + self._stand_ins.get(_squeezed(text[start:end]), MARK) + text[end:]
        return text


def _squeezed(label: str) -> str:
    return re.sub(_SPACING, "", unicodedata.normalize("NFC", label).casefold())


def is_searched(word: str) -> bool:
    return len(word.strip()) >= (
        SHORTEST_UNSPACED_WORD if re.search(f"[{_UNSPACED}]", word) else SHORTEST_WORD
    )


def fragments_of(words: Iterable[str]) -> list[str]:
    """Any text or JSON that holds one of the words holds one of these, in upper or lower case.

    They are plain letters and digits, which JSON does not escape. A word without any gives an empty one.
    """
    fragments: list[str] = []
    for word in words:
        runs = [run.lower() for run in re.findall("[A-Za-z0-9]+", unicodedata.normalize("NFC", word))] or [""]
        if not any(fragment in run for fragment in fragments for run in runs):
            fragments.append(max(runs, key=len))
    return fragments


def ids_in(value: Any, field: str = "") -> Iterator[str]:
    """Finds everything in JSON that could be a player's id."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from ids_in(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from ids_in(inner, field)
    elif field.endswith("_id") and isinstance(value, str | int):
        yield str(value).strip()


def replaced(text: str, spans: list[tuple[int, int]], mark: str = MARK) -> str:
    for start, end in reversed(spans):
        text = text[:start] + mark + text[end:]
    return text


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    forms = set()
    for word in filter(is_searched, words):
        forms |= {unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)}
    patterns = []
    for word in sorted(forms, key=lambda word: (-len(word), word)):
        before = f"(?<!{_CONTINUES_A_WORD})" if re.match(_CONTINUES_A_WORD, word[0]) else ""
        after = f"(?!{_CONTINUES_A_WORD})" if re.match(_CONTINUES_A_WORD, word[-1]) else ""
        patterns.append(before + _SPACING.join(map(re.escape, word.split())) + after)
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


class Redactor:
    """Cleans a result's body. `clean_text` gets each piece of free text in order, `relabel` each label."""

    def __init__(
        self,
        stand_ins: Mapping[str, str],
        clean_text: Callable[[str], str],
        match_ids: Mapping[str, str] | None = None,
        relabel: Relabel = same_label,
    ) -> None:
        """`stand_ins` replace the person's own ids, and `match_ids` the ids that held one."""
        self._stand_ins, self._clean_text, self._match_ids = stand_ins, clean_text, match_ids or {}
        self._relabel = relabel
        self._humans: set[str] = set()

    def json_text(self, text: str) -> str:
        """Leaves the text untouched, spacing and all, unless it mentions the person."""
        if not text:
            return text
        sent = json.loads(text, strict=False)
        lines = sent.get("players") if isinstance(sent, dict) else None
        self._humans = {
            str(line.get("player_id")).strip()
            for line in lines or ()
            if isinstance(line, dict) and not _is_bot(line)
        }
        cleaned = json.dumps(self.value(sent))
        return text if cleaned == json.dumps(sent) else cleaned

    def value(self, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return self._object(value)
        if isinstance(value, list | tuple):
            return [self.value(item, field) for item in value]
        if field in _NOT_PERSONAL:
            return value
        if field in _LABELS:
            return self._label(_LABELS[field], value)
        if field == "match_id":
            return self._match_ids.get(str(value).strip(), value)
        if field.endswith("_id") and isinstance(value, str | int):
            known = str(value).strip()
            if known in self._stand_ins:
                return self._stand_ins[known]
            if field in _PLAYER_IDS:  # A kill by anyone who is not on the scoreboard is a bot's.
                return (
                    value
                    if known in self._humans or field == "player_id"
                    else self._label(LabelKind.BOT, value)
                )
        if type(value) is int and value >= LEAST_UNMISTAKABLE_ID:
            return self._stand_ins.get(str(value), value)
        return self._clean_text(value) if isinstance(value, str) else value

    def _label(self, kind: LabelKind, value: Any) -> Any:
        if type(value) not in (str, int):
            return value
        present = self._relabel(kind, str(value))
        return value if present == str(value) else present

    def _object(self, fields: dict[str, Any]) -> dict[str, Any]:
        is_bot = _is_bot(fields)
        if not is_bot and str(fields.get("player_id")).strip() in self._stand_ins:
            # Any unknown text beside their id, such as an address, is theirs too.
            kept = _OUR_FIELDS - {"player_name"}
            fields = {
                name: v for name, v in fields.items() if name in kept or not isinstance(v, str | dict | list)
            }
            fields.pop("discord_id", None)
            fields.pop("player_name", None)
        cleaned = {}
        for name, value in fields.items():
            key = name if name in _OUR_FIELDS else self._stand_ins.get(name) or self._clean_text(name)
            if is_bot and name in ("player_id", "player_name"):
                cleaned[key] = self._label(LabelKind.BOT, value)
            elif name == "player_name" and "player_id" in fields:
                # Someone else's line keeps its name, however much it resembles this person's.
                cleaned[key] = value
            else:
                cleaned[key] = self.value(value, name)
        return cleaned


def _is_bot(line: dict[str, Any]) -> bool:
    return str(line.get("is_bot")).lower() in _TRUE
