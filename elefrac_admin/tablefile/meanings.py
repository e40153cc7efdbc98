"""Which of our columns each of a file's is, by its title or by what `--column` says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from more_itertools import map_reduce

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.layout import Column, Layout
from elefrac_admin.tablefile.titles import Title, position_in, title_key
from elefrac_admin.tablefile.values import folded

# Each is one of our columns, and the title or position that a file has for it.
Mapped = Sequence[Sequence[str]]
Placed = list[tuple[int, Column]]


def check_mapping(layout: Layout, mapped: Mapped) -> None:
    known = {folded(column.name): column for column in layout.columns}
    for ours, count in Counter(folded(ours) for ours, _ in {tuple(pair) for pair in mapped}).items():
        if ours not in known:
            written = next(name for name, _ in mapped if folded(name) == ours)
            names = ", ".join(column.name for column in layout.columns)
            raise Refusal(f"In --column OURS=THEIRS, {written!r} is none of our columns, which are {names}.")
        if count > 1 and not known[ours].may_repeat:
            raise Refusal(f"Only one of the file's columns can be {known[ours].name}.")


def absent_titles(titles: list[Title], mapped: Mapped) -> list[str]:
    wholes = [title.whole for title in titles]
    there = {*range(len(titles)), *(key for keys in _keys_of(titles) for key in keys)}
    return [theirs for _, theirs in mapped if theirs and _key_for(theirs, wholes) not in there]


def columns_in(titles: list[Title], layout: Layout, mapped: Mapped) -> Placed:
    """A title that is mapped has that meaning alone, and a column that is mapped has no other title."""
    by_name = {folded(column.name): column for column in layout.columns}
    remapped = {folded(ours) for ours, _ in mapped}
    meanings = {name: [column] for name, column in by_name.items() if name not in remapped}
    keys, wholes = _keys_of(titles), [title.whole for title in titles]
    present = {key for own in keys for key in own}
    for name, column in by_name.items():
        stand_ins = [title for title in map(folded, column.stand_ins) if title in present]
        if stand_ins and name not in remapped and name not in present:
            is_lenient = column.is_lenient or not column.required
            meanings.setdefault(stand_ins[0], [replace(column, is_lenient=is_lenient)])
    pairs = dict.fromkeys((folded(ours), _key_for(theirs, wholes)) for ours, theirs in mapped if theirs)
    asked = map_reduce(pairs, lambda pair: pair[1], lambda pair: by_name[pair[0]])

    columns, seen = [], Counter[str]()
    for position, title in enumerate(titles):
        found = [asked[key] for key in (position, *keys[position]) if key in asked]
        found += [meanings[key] for key in keys[position] if key in meanings]
        for column in found[0] if found else ():
            is_unnamed = title.is_borrowed and not (title.group and title.text) and position not in asked
            if is_unnamed and (title.is_odd_one or not column.may_repeat):
                continue
            seen[column.name] += 1
            if column.may_repeat and seen[column.name] > 1:
                column = replace(column, name=f"{column.name} ({seen[column.name]})")
            columns.append((position, column))
    return columns


def without_doubtful(columns: Placed, titles: list[Title], mapped: Mapped, row: int) -> Placed:
    """Untitled columns after a side's title may be its players, or remarks. Sides of one width settle it."""
    wholes = [title.whole for title in titles]
    asked = {position_in(theirs, wholes) for _, theirs in mapped}
    sides = map_reduce(
        (placed for placed in columns if placed[1].may_repeat and placed[1].required),
        lambda placed: placed[1].name.partition(" ")[0],
        lambda placed: placed[0],
    )
    unsure = {
        at
        for positions in sides.values()
        for at in positions
        if titles[at].is_borrowed and not (titles[at].is_merged or titles[at].group or at in asked)
    }
    widths = {len(positions) for positions in sides.values()}
    if not unsure or len(widths) == 1:
        return columns
    if all(len(set(own) - unsure) == min(widths) for own in sides.values()):
        return [placed for placed in columns if placed[0] not in unsure]
    options = " ".join(f"--column {name}=#{at + 1}" for name, positions in sides.items() for at in positions)
    raise Refusal(
        f"Row {row}, the header, has columns with no title, and they would make one side wider than the "
        f"other. Name each side's columns by position, leaving out any that holds no players: {options}"
    )


def _key_for(theirs: str, wholes: list[str]) -> str | int:
    position = position_in(theirs, wholes)
    return title_key(theirs) if position is None else position


def _keys_of(titles: list[Title]) -> list[list[str]]:
    """A title of two rows also goes by either part, unless that is another column's whole title."""
    wholes = [title_key(title.whole) for title in titles]
    taken, keys = {"", *wholes}, []
    for whole, title in zip(wholes, titles, strict=True):
        parts = [title.text, "" if title.is_odd_one else title.group] if title.group else []
        keys.append([whole, *(key for key in map(title_key, parts) if key not in taken)])
    return keys
