"""Which columns a kind of file has, and what each holds."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from elefrac_admin.names import storable, tidy_name
from elefrac_admin.tablefile import values
from elefrac_admin.tablefile.numbers import NumberReader
from elefrac_admin.tablefile.outline import Outline
from elefrac_admin.tablefile.times import TimeReader

# How databases, scripts and people write "unknown" where a number, time or choice belongs.
_UNKNOWN = {"-", "–", "—", "n/a", "na", "#n/a", "null", "none", "\\n"}


class Readers(NamedTuple):
    """The parts of reading that depend on the whole file."""

    numbers: NumberReader
    times: TimeReader
    # The columns in which a cell had to be cleaned.
    cleaned: set[str]


@dataclass(frozen=True)
class Column:
    name: str
    _: KW_ONLY
    required: bool = False
    # The header must name it, but a cell need not be filled.
    may_be_empty: bool = False
    # A cell that cannot be read is dropped with a note, and does not stop the import.
    is_lenient: bool = False
    # Several of a file's columns may be this one. They are named with a number from the second on.
    may_repeat: bool = False
    # Titles that are read as this column if a file lacks it, and titles that are only suggested for it.
    stand_ins: tuple[str, ...] = ()
    also_called: tuple[str, ...] = ()

    @property
    def needs_value(self) -> bool:
        return self.required and not self.may_be_empty

    def read(self, cell: object, readers: Readers) -> Any:
        raise NotImplementedError

    def means_unknown(self, cell: object) -> bool:
        return not self.needs_value and isinstance(cell, str) and cell.lower() in _UNKNOWN


class Text(Column):
    def read(self, cell: object, readers: Readers) -> str:
        return values.read_text(cell)

    def means_unknown(self, cell: object) -> bool:
        return not self.needs_value and (cell in ("NULL", "\\N") or cell in values.SPREADSHEET_ERRORS)


class Label(Text):
    """Text that no rating depends on, so it is cleaned instead of refused."""

    def read(self, cell: object, readers: Readers) -> Any:
        text = values.read_untidy_text(cell)
        clean = self.cleaned(text)
        if clean != text:
            readers.cleaned.add(self.name)
        return clean or None

    def cleaned(self, text: str) -> str:
        return storable(text)


class Name(Label):
    def cleaned(self, text: str) -> str:
        return tidy_name(text)


class Id(Column):
    def read(self, cell: object, readers: Readers) -> str:
        return values.read_id(cell)


@dataclass(frozen=True, kw_only=True)
class PlayerId(Id):
    """Names a player, so the message about a rounded id suggests whom it means."""

    # Its ids are compared with each other and with the stored ones, to find any that is a slip for another.
    is_checked_for_slips: bool = True


class Time(Column):
    def read(self, cell: object, readers: Readers) -> Any:
        return readers.times.read(cell)


class Day(Time):
    def read(self, cell: object, readers: Readers) -> Any:
        return readers.times.read_day(cell)


class Duration(Column):
    def read(self, cell: object, readers: Readers) -> int:
        return values.read_duration(values.as_in_a_workbook(cell))


class YesNo(Column):
    def read(self, cell: object, readers: Readers) -> bool:
        return values.read_choice(cell, values.YES_OR_NO, "true or false")


@dataclass(frozen=True)
class Number(Column):
    low: float
    high: float
    whole: bool = True

    def read(self, cell: object, readers: Readers) -> float:
        return readers.numbers.read(cell, self.low, self.high, whole=self.whole)


@dataclass(frozen=True)
class Choice(Column):
    meanings: Mapping[str, object]
    expected: str

    @cached_property
    def _folded_meanings(self) -> Mapping[str, object]:
        listed = {values.folded(spelling): meaning for spelling, meaning in self.meanings.items()}
        # A mapping may know spellings that it cannot list.
        return ChainMap(listed, self.meanings)  # type: ignore[arg-type]

    def read(self, cell: object, readers: Readers) -> object:
        return values.read_choice(cell, self._folded_meanings, self.expected)

    def knows(self, word: object) -> bool:
        with suppress(values.Unreadable):
            values.read_choice(word, self._folded_meanings, "")
            return True
        return False


class Layout(NamedTuple):
    name: str
    columns: tuple[Column, ...]
    # Such a file is taken at its word that an id which resembles a stored one is someone else's.
    introduces_players: bool = False
    # Its bad rows can be left out, with all that belongs to them.
    can_skip_bad: bool = False
    # Given a file's outline, it returns pairs of our column and theirs that would fit.
    guess: Callable[[Outline], list[tuple[str, str]]] | None = None

    @property
    def required(self) -> list[str]:
        return [column.name for column in self.columns if column.required]

    @property
    def optional(self) -> list[str]:
        return [column.name for column in self.columns if not column.required]

    def with_column(self, name: str, **changes: Any) -> "Layout":
        return self._replace(
            columns=tuple(replace(c, **changes) if c.name == name else c for c in self.columns)
        )

    def guess_by_title(self, titles: Sequence[str]) -> list[tuple[str, str]]:
        """Pairs our columns with the titles that are their names, or else that they are also called."""
        free, pairs = {values.folded(title): title for title in reversed(titles) if title}, {}
        for by_own_name in (True, False):
            for column in self.columns:
                for name in [column.name] if by_own_name else column.stand_ins + column.also_called:
                    if column.name not in pairs and values.folded(name) in free:
                        pairs[column.name] = free.pop(values.folded(name))
        return list(pairs.items())
