"""Which columns a kind of file has, and what each holds."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from elefrac_admin.names import storable, tidy_name
from elefrac_admin.tablefile import values
from elefrac_admin.tablefile.numbers import NumberReader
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

    def read(self, cell: object, readers: Readers) -> Any:
        raise NotImplementedError

    def means_unknown(self, cell: object) -> bool:
        return not self.required and isinstance(cell, str) and cell.lower() in _UNKNOWN


class Text(Column):
    def read(self, cell: object, readers: Readers) -> str:
        return values.read_text(cell)

    def means_unknown(self, cell: object) -> bool:
        return not self.required and (cell in ("NULL", "\\N") or cell in values.SPREADSHEET_ERRORS)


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


class Time(Column):
    def read(self, cell: object, readers: Readers) -> Any:
        return readers.times.read(cell)


class Day(Time):
    def read(self, cell: object, readers: Readers) -> Any:
        return readers.times.read_day(cell)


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
    def _folded_meanings(self) -> dict[str, object]:
        return {values.folded(spelling): meaning for spelling, meaning in self.meanings.items()}

    def read(self, cell: object, readers: Readers) -> object:
        return values.read_choice(cell, self._folded_meanings, self.expected)


class Layout(NamedTuple):
    name: str
    columns: tuple[Column, ...]
    # Such a file is taken at its word that an id which resembles a stored one is someone else's.
    introduces_players: bool = False

    @property
    def required(self) -> list[str]:
        return [column.name for column in self.columns if column.required]

    @property
    def optional(self) -> list[str]:
        return [column.name for column in self.columns if not column.required]
