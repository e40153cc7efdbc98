from collections.abc import Sequence
from typing import Annotated, Any, Self

from more_itertools import duplicates_everseen, first
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, TypeAdapter, model_validator

from matchmaking.servers.request_fields import Call, Text
from ratings.core.reports import MAX_ROSTER
from ratings.models import Player
from ratings.players.finding import by_discord_id, by_player_id, find_player


def each_player_once(party: Sequence[str]) -> Sequence[str]:
    if twice := first(duplicates_everseen(party), None):
        raise ValueError(f"{twice} is listed twice")
    return party


def _from_discord_id(sent: Any) -> Any:
    if not (isinstance(sent, dict) and "discord_id" in sent):
        return sent
    player = by_discord_id(_TEXT.validate_python(sent["discord_id"]))
    if player is None:
        raise ValueError("no player has this discord_id")
    return player.external_id


def _or_discord_id(sent: str) -> str:
    player = None if by_player_id(sent) else by_discord_id(sent)
    return player.external_id if player else sent


_TEXT = TypeAdapter[str](Text)
PlayerId = Annotated[
    Text, BeforeValidator(_from_discord_id), Field(description='Or {"discord_id": "..."}, for a known player')
]
# Where an unknown id has never meant a new player, a bare Discord id will do too.
AnyId = Annotated[
    PlayerId, AfterValidator(_or_discord_id), Field(description="A player id, or a known Discord id")
]
Party = Annotated[
    list[PlayerId],
    Field(min_length=1, max_length=MAX_ROSTER, fail_fast=True),
    AfterValidator(each_player_once),
]


class Answer(BaseModel):
    ignored: list[str] = Field(
        default=[], description="The fields of the request that mean nothing here, if any"
    )


class NamesAPlayer(Call):
    player_id: Text | None = None
    discord_id: Text | None = None

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.player_id or self.discord_id):
            raise ValueError("expected a player_id or a discord_id")
        return self

    def player(self) -> Player:
        return find_player(self.player_id, self.discord_id)


class FieldError(BaseModel):
    field: str
    message: str


class ErrorOut(BaseModel):
    detail: str
    errors: list[FieldError] = []


def answers(success: type, *refusals: int) -> dict[int, type]:
    """A call's possible answers, by status."""
    return {200: success} | dict.fromkeys((401, 403, 413, 422, 429, *refusals), ErrorOut)
