"""How a sheet's cells list their players. It is decided once, from all of the sides' cells together."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

NONE = "none"
_USUAL, _LINE_BREAK = r",(?! ?[JS]r\b)|[;\r\n，；、]", r"[\r\n]"
# These may also stand inside one name, as in AC/DC, so each must prove itself.
_UNUSUAL = {"|": r"\|", "&": "&", "/": "/", "+": r"\+", "and": r"\s(?i:and|und|et)\s", " - ": " - "}
# These also join a clan's tag to a name.
_AFTER_TAGS = ("|", "/", " - ")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]|\(([^()]*)\)|\{([^{}]*)\}")
_QUOTED = re.compile(r"""(['"])(.*)\1""")
# With no part longer than this, as in "Bo, Di", a pair is taken for nicknames and not for a full name.
_SHORT = 3

IsKnown = Callable[[str], bool]


class Ambiguous(Exception):
    def __init__(self, cell: str, separator: str) -> None:
        self.cell, self.separator = cell, separator


class NameLists(NamedTuple):
    # Each is a pattern for what may stand between two names.
    separators: tuple[str, ...] = (_USUAL,)
    has_brackets: bool = False
    # A name that is kept whole although it could be a list, and what would part it.
    doubt: tuple[str, str] | None = None

    def names_in(self, cell: str) -> list[str]:
        if self.has_brackets and _BRACKETED.fullmatch(cell):
            return [_QUOTED.sub(r"\2", name) for name in self._parts_of(cell[1:-1])]
        return self._parts_of(cell)

    def _parts_of(self, text: str) -> list[str]:
        parts = re.split("|".join(self.separators), text) if self.separators else [text]
        return [part.strip() for part in parts if part.strip() not in ("", "-")]


def any_names_in(cell: str) -> list[str]:
    """Parts a cell at everything that could stand between names."""
    return NameLists((_USUAL, *_UNUSUAL.values()), has_brackets=True).names_in(cell)


def as_told(names_between: str, cells: Collection[str]) -> NameLists:
    if names_between.casefold() == NONE:
        return NameLists(())
    separator = _UNUSUAL.get(names_between, re.escape(names_between))
    return NameLists((separator, _LINE_BREAK), _are_bracketed(cells))


def as_shown_by(cells: Collection[str], is_known: IsKnown) -> NameLists:
    """Takes the different cells, and says whether the site has a player of some name."""
    with_commas = [cell for cell in cells if "," in cell]
    for pattern in (";", _LINE_BREAK, *_UNUSUAL.values()):
        # Nobody lists four players as "Keller, Anna / Roth, Carl".
        lists = NameLists((pattern,))
        full_names = [names for cell in cells if len(names := lists.names_in(cell)) > 1]
        are_pairs = all(_looks_like_a_full_name(name.split(",")) for names in full_names for name in names)
        if 2 * len(full_names) > len(cells) and are_pairs:
            return lists
    if _most(with_commas, is_known):
        return NameLists(())
    lists = NameLists(has_brackets=_are_bracketed(cells))
    # A version that knew no brackets made players of such names, and they stay the same players.
    if _most((NameLists().names_in(cell)[0] for cell in cells if _BRACKETED.fullmatch(cell)), is_known):
        lists = NameLists()
    if not lists.has_brackets and _may_be_full_names(with_commas, cells, is_known):
        raise Ambiguous(with_commas[0], ",")
    for separator, pattern in _UNUSUAL.items():
        names = list(dict.fromkeys(name for cell in cells for name in lists.names_in(cell)))
        parted = {name: parts for name in names if len(parts := NameLists((pattern,)).names_in(name)) > 1}
        if not parted:
            continue
        if _most(parted, is_known):
            is_doubtful = 2 * len(parted) > len(names)
            lists = lists._replace(doubt=(next(iter(parted)), separator)) if is_doubtful else lists
        elif _parts_names(separator, parted, names, is_known, are_singles=set(names) == set(cells)):
            lists = lists._replace(separators=(*lists.separators, pattern))
    return lists


def _are_bracketed(cells: Collection[str]) -> bool:
    return _most(cells, _BRACKETED.fullmatch) and any(len(any_names_in(cell)) > 1 for cell in cells)


def _may_be_full_names(with_commas: list[str], cells: Collection[str], is_known: IsKnown) -> bool:
    """Players change partners and places, while "Keller, Anna" always has its two parts the same way."""
    pairs = [NameLists().names_in(cell) for cell in with_commas]
    if 2 * len(pairs) <= len(cells) or not _most(pairs, _looks_like_a_full_name):
        return False
    firsts, seconds = ({pair[place].casefold() for pair in pairs if len(pair) == 2} for place in (0, 1))
    alone = {cell.casefold() for cell in cells if "," not in cell}
    parts = firsts | seconds
    is_mixed = 4 * len(firsts & seconds | parts & alone) >= len(parts)
    has_all_pairings = len(pairs) > len(parts)
    is_short = max(map(len, parts)) <= _SHORT
    return not (is_mixed or has_all_pairings or is_short or _most(parts, is_known))


def _looks_like_a_full_name(parts: list[str]) -> bool:
    """A rating may follow it in brackets."""
    plain = r"([^\W\d_]|[ .'’-])+(\(\d+\))?"
    return len(parts) == 2 and all(re.fullmatch(plain, part) and part != part.lower() for part in parts)


def _parts_names(
    separator: str, parted: dict[str, list[str]], names: list[str], is_known: IsKnown, *, are_singles: bool
) -> bool:
    """`parted` has the names that hold the separator, with their parts."""
    seen = Counter(part.casefold() for name in names for part in parted.get(name, [name]))

    def recurs(part: str) -> bool:
        return seen[part.casefold()] > 1 or is_known(part)

    lists = [name for name, parts in parted.items() if all(map(recurs, parts))]
    strangers = [name for name, parts in parted.items() if not any(map(recurs, parts))]
    if 2 * len(parted) > len(names):
        may_be_tags = separator in _AFTER_TAGS and all(
            len(parts) == 2 and not recurs(parts[1]) for parts in parted.values()
        )
        if may_be_tags and len(strangers) < len(parted):
            raise Ambiguous(next(name for name in parted if name not in strangers), separator)
        return True
    if 2 * len(lists) > len(parted) and not strangers:
        return True
    # Among singles, such cells may be a few doubles. In a list, only a part that plays apart raises doubt.
    if len(strangers) < len(parted) and (lists or are_singles or separator not in _AFTER_TAGS):
        raise Ambiguous(next(name for name in parted if name not in strangers), separator)
    if are_singles and len(parted) > 1:
        raise Ambiguous(strangers[0], separator)
    return False


def _most(items: Iterable[object], fits: Callable[..., object]) -> bool:
    fitting = [bool(fits(item)) for item in items]
    return 2 * sum(fitting) > len(fitting)
