"""The values in a request. They have the same meanings and limits as in a file."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.tablefile.times import FIRST_YEAR, LAST_YEAR
from elefrac_admin.tablefile.values import folded, plain_name, plain_text
from ratings.core.kill_skill import MAX_ARMS_LEVEL
from ratings.core.records import MODE_SPELLINGS, Mode, Result
from ratings.core.reports import MAX_COUNT, MAX_DAMAGE, MAX_LEVEL

_MODES = {folded(spelling): mode for spelling, mode in MODE_SPELLINGS.items()}


def _as_text(value: object) -> object:
    if type(value) is int:
        return str(value)
    return value.strip() if isinstance(value, str) else value


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _in_range(moment: datetime) -> datetime:
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise ValueError(f"expected a year from {FIRST_YEAR} to {LAST_YEAR}")
    return moment.astimezone(UTC)


_NUMBER = BeforeValidator(_not_a_flag)

Text = Annotated[
    str,
    Field(min_length=1, max_length=MAX_TEXT_LENGTH),
    BeforeValidator(_as_text),
    AfterValidator(plain_text),
]
Name = Annotated[Text, AfterValidator(plain_name)]
Moment = Annotated[
    AwareDatetime, AfterValidator(_in_range), Field(description="With an offset, or Unix seconds")
]
AnyMode = Annotated[Mode, BeforeValidator(lambda value: _MODES.get(folded(value), value))]
AnyResult = Annotated[Result, BeforeValidator(folded)]
Tier = Annotated[
    Literal["S", "A", "B", "C", "D", "E", "F"], BeforeValidator(lambda value: str(value).upper())
]
Team = Annotated[int, Field(ge=1, le=2), _NUMBER]
Count = Annotated[int, Field(ge=0, le=MAX_COUNT), _NUMBER]
Placement = Annotated[int, Field(ge=1, le=MAX_COUNT), _NUMBER]
Level = Annotated[int, Field(ge=1, le=MAX_LEVEL), _NUMBER]
Damage = Annotated[float, Field(ge=0, le=MAX_DAMAGE, allow_inf_nan=False), _NUMBER]
ArmsLevel = Annotated[int, Field(ge=0, le=MAX_ARMS_LEVEL), _NUMBER]
