"""What each column is called, when titles are merged, stand in two rows, or are missing."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

from elefrac_admin.tablefile.values import folded, word_of

_KINDS = {
    "number": re.compile(r"[+−-]?\d{1,6}([.,]\d+)?$"),
    "time": re.compile(r".*(\d[-./]\d\d?[-./]\d|\d:\d\d|\d\W+\w+\W+\d{4}|\w \d\d?, \d{4})|1\d{9}$"),
}
_POSITION = re.compile(r"#([0-9]{1,5})")
CHARACTERS_LOOKED_AT = 40

Texts = list[str]


class Title(NamedTuple):
    text: str
    # In a header of two rows, the one that stands over a group of columns.
    group: str = ""
    # The column has no title of its own, and seems to belong under the one on its left.
    is_borrowed: bool = False
    # It stands in a group with columns of another kind, as a side's score does beside its players.
    is_odd_one: bool = False
    # The workbook itself says that the title is merged over this column.
    is_merged: bool = False

    @property
    def whole(self) -> str:
        return self.text if self.group == self.text else f"{self.group} {self.text}".strip()


def title_key(title: object) -> str:
    return folded(title) or word_of(title)


def position_in(reference: str, titles: Sequence[str]) -> int | None:
    """`#3` is the third column, unless a column has that very title."""
    found = _POSITION.fullmatch(reference)
    return int(found[1]) - 1 if found and reference not in titles else None


def references_to(titles: Sequence[str]) -> Texts:
    """Returns for each column the text by which `--column` names it alone."""
    counts, references = Counter(map(title_key, titles)), []
    for position, title in enumerate(titles):
        number = str(position + 1)
        while f"#{number}" in titles:
            number = f"0{number}"
        references.append(title if title and counts[title_key(title)] == 1 else f"#{number}")
    return references


def titles_in(row: Texts, body: list[Texts], merged: Collection[int]) -> list[Title]:
    """A merged title is saved in its first column alone. `merged` has the positions of the others."""
    titles: list[Title] = []
    kinds, owner = _kinds_in(body, len(row)), None
    for position, text in enumerate(row):
        if text:
            owner = position
            titles.append(Title(text))
        elif owner is None or (merged and position not in merged):
            titles.append(Title(""))
        elif kinds[position] and kinds[owner] not in ("", kinds[position]):
            if position in merged:
                titles.append(Title(row[owner], is_borrowed=True, is_odd_one=True, is_merged=True))
            else:
                titles.append(Title(""))
                owner = None
        elif position in merged or kinds[position]:
            titles.append(Title(row[owner], is_borrowed=True, is_merged=position in merged))
        else:
            titles.append(Title(""))
    return titles


def titles_in_two(upper: Texts, lower: Texts, body: list[Texts], merged: Collection[int]) -> list[Title]:
    titles = []
    kinds, owner = _kinds_in(body, len(lower)), None
    for position, (group, text) in enumerate(zip(upper, lower, strict=True)):
        if group:
            owner = position
        elif not (position in merged if merged else text or kinds[position]):
            owner = None
        elif owner is not None and lower[owner] in ("", upper[owner]) and text and not merged:
            owner = None  # That title stands for one column, through both rows.
        if owner is None:
            titles.append(Title(text))
        else:
            is_odd_one = kinds[position] not in ("", kinds[owner])
            titles.append(Title(text, upper[owner], not group, is_odd_one, position in merged))
    return titles


def looks_like_data(row: Texts, below: list[Texts]) -> bool:
    """A row of data has numbers or dates where the rows below do, or the same words as they have."""
    below = [other for other in below if other != row]
    kinds, filled = _kinds_in(below, len(row)), [cell for cell in row if cell]
    for position, cell in enumerate(row):
        if not cell:
            continue
        if _kind_of(cell) == "time" and kinds[position] in ("", "time"):
            return True
        if _kind_of(cell) == kinds[position] == "number" or any(cell == other[position] for other in below):
            return True
    # A column of winners repeats the sides' titles, so words that come up in only one column do not count.
    columns = [set(column) for column in zip(*below, strict=True) if not set(column).isdisjoint(filled)]
    return len(columns) > 1 and 2 * len(set(filled) & set().union(*columns)) >= len(set(filled))


def is_lower_row(upper: Texts, lower: Texts, body: list[Texts]) -> bool:
    """Says whether two rows are one header: neither names every column by itself."""
    # These columns have a lower title, and share the upper one with the column on their left.
    grouped = sum(
        bool(lower[at]) and any(upper[:at]) and upper[at] in ("", upper[at - 1]) for at in range(len(upper))
    )
    if not (grouped and body) or upper == lower or sum(map(bool, upper)) < 2 or looks_like_data(lower, body):
        return False
    filled = [cell for cell in lower if cell]
    if grouped > 1 and (len(set(filled)) < len(filled) or (lower[0] and not upper[0])):
        return True
    # A title such as the date's stands through both rows.
    return any(
        over and (over == under or (not under and kind == "time"))
        for over, under, kind in zip(upper, lower, _kinds_in(body, len(lower)), strict=True)
    )


def _kind_of(cell: str) -> str:
    start = cell[:CHARACTERS_LOOKED_AT]
    return next((kind for kind, pattern in _KINDS.items() if pattern.match(start)), "text")


def _kinds_in(rows: list[Texts], width: int) -> Texts:
    """Returns what most cells of each column hold, which is nothing for an empty column."""
    counts = [Counter(map(_kind_of, filter(None, column))) for column in zip_longest(*rows)]
    return ([count.most_common(1)[0][0] if count else "" for count in counts] + [""] * width)[:width]
