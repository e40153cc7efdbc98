"""The values in a request. They have the same meanings and limits as in a file."""

from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.errors import Refusal
from elefrac_admin.names import storable, tidy_name
from elefrac_admin.tablefile.times import FIRST_YEAR, LAST_YEAR
from elefrac_admin.tablefile.values import folded, plain_text, read_duration, word_of
from matchmaking.core.spellings import RESULT_SPELLINGS, TEAM_SPELLINGS
from ratings.core.kill_skill import MAX_ARMS_LEVEL
from ratings.core.records import Mode, Result
from ratings.core.reports import MAX_COUNT, MAX_DAMAGE, MAX_LEVEL, MAX_SCORE
from ratings.models import mode_choices
from ratings.modes.editing import find_mode

_TEAMS = {folded(spelling): team for spelling, team in TEAM_SPELLINGS.items() if spelling[0].isalpha()}
_WINNERS = {"1": 1, "2": 2, "draw": "draw", "tie": "draw"}


class Body(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _blank_means_unknown(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            raise ValueError("expected a JSON object")
        return {name: value for name, value in sent.items() if not is_blank(value)}


def is_blank(value: object) -> bool:
    return value is None or value == ""


def read_fields(
    model: type[Body], sent: Mapping[str, Any], only: Collection[str] | None = None
) -> tuple[dict[str, Any], dict[str, str]]:
    """The values that can be read, by attribute, and what is wrong with the others, by name as sent."""
    values, problems = {}, {}
    for attribute, name, is_required, adapter in _fields_of(model):
        if only is not None and name not in only:
            continue
        if not is_blank(sent.get(name)):
            try:
                values[attribute] = adapter.validate_python(sent[name])
            except ValidationError as invalid:
                problems[name] = problem_in(invalid.errors(include_url=False)[0])
        elif is_required:
            problems[name] = "a value is required"
    return values, problems


def problem_in(error: Mapping[str, Any]) -> str:
    """Words one of pydantic's errors to follow the name of its field."""
    message = error["msg"].removeprefix("Value error, ")
    return message[:1].lower() + message[1:]


@cache
def _fields_of(model: type[Body]) -> list[tuple[str, str, bool, TypeAdapter[Any]]]:
    return [
        (attribute, field.alias or attribute, field.is_required(), TypeAdapter(field.rebuild_annotation()))
        for attribute, field in model.model_fields.items()
    ]


def _as_text(value: object) -> object:
    if type(value) is int:
        return str(value)
    return value.strip() if isinstance(value, str) else value


def _cleaned_by(clean: Callable[[str], str]) -> BeforeValidator:
    def read(value: object) -> object:
        text = _as_text(value)
        return clean(text) or None if isinstance(text, str) else text

    return BeforeValidator(read)


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _in_range(moment: datetime) -> datetime:
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise ValueError(f"expected a year from {FIRST_YEAR} to {LAST_YEAR}")
    return moment.astimezone(UTC)


def _known_mode(value: object) -> str:
    if key := find_mode(value):
        return key
    raise ValueError(
        f"expected one of {', '.join(key for key, _ in mode_choices())}; an admin can add others"
    )


_NUMBER = BeforeValidator(_not_a_flag)

Text = Annotated[
    str,
    Field(min_length=1, max_length=MAX_TEXT_LENGTH),
    BeforeValidator(_as_text),
    AfterValidator(plain_text),
]
# No rating depends on these, so they are cleaned instead of refused.
Name = Annotated[str | None, _cleaned_by(tidy_name)]
Label = Annotated[str | None, _cleaned_by(storable)]
Moment = Annotated[
    AwareDatetime, AfterValidator(_in_range), Field(description="With an offset, or Unix seconds")
]
AnyMode = Annotated[
    Mode | str, BeforeValidator(_known_mode), Field(description="Or one that an admin has added")
]
AnyResult = Annotated[Result, BeforeValidator(lambda value: RESULT_SPELLINGS.get(folded(value), value))]
Tier = Annotated[
    Literal["S", "A", "B", "C", "D", "E", "F"], BeforeValidator(lambda value: str(value).upper())
]
Team = Annotated[
    int, Field(ge=1, le=2), _NUMBER, BeforeValidator(lambda value: _TEAMS.get(folded(value), value))
]
AnyWinner = Annotated[
    Literal[1, 2, "draw"], _NUMBER, BeforeValidator(lambda value: _WINNERS.get(word_of(value), value))
]
Count = Annotated[int, Field(ge=0, le=MAX_COUNT), _NUMBER]
Placement = Annotated[int, Field(ge=1, le=MAX_COUNT), _NUMBER]
Level = Annotated[int, Field(ge=1, le=MAX_LEVEL), _NUMBER]
Damage = Annotated[float, Field(ge=0, le=MAX_DAMAGE, allow_inf_nan=False), _NUMBER]
Score = Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE, allow_inf_nan=False), _NUMBER]
Seconds = Annotated[int | str, BeforeValidator(read_duration), Field(description="Seconds, or 12:34")]
ArmsLevel = Annotated[int, Field(ge=0, le=MAX_ARMS_LEVEL), _NUMBER]


class Call(Body):
    """The whole body of a request."""

    request_id: Text | None = Field(default=None, description="A repeat of the call gets its first answer")

    def as_asked(self, sent: Any) -> Any:
        """Gives what tells this call from another with the same `request_id`.

        That is the body as it was sent, because the player behind a Discord id can change.
        """
        return sent


class Remark(NamedTuple):
    """`field` is a path into the body, such as `players.3.team`."""

    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}"


class NotAResult(Refusal):
    def __init__(self, field: str, message: str) -> None:
        self.remark = Remark(field, message)
        super().__init__(self.remark)
