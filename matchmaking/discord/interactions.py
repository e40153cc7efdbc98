"""What Discord sends: checks its signature, and reads the parts that the app uses."""

import time
from enum import IntEnum
from typing import Annotated, Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import BaseModel, Field

from elefrac_admin.names import tidy_name

FURTHEST_OFF_SECONDS = 5 * 60

Snowflake = Annotated[str, Field(pattern=r"^[0-9]{1,20}$")]


def is_signed(verify_key: str, signature: str, timestamp: str, body: bytes) -> bool:
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(verify_key))
        key.verify(bytes.fromhex(signature), timestamp.encode() + body)
        return abs(time.time() - float(timestamp)) <= FURTHEST_OFF_SECONDS
    except (InvalidSignature, ValueError):
        return False


class Type(IntEnum):
    PING = 1
    COMMAND = 2
    PRESS = 3
    AUTOCOMPLETE = 4


class User(BaseModel):
    id: Snowflake
    username: str = ""
    global_name: str | None = None


class Member(BaseModel):
    user: User
    nick: str | None = None
    roles: list[str] = []

    @property
    def display_name(self) -> str | None:
        names = (self.nick, self.user.global_name, self.user.username)
        return next(filter(None, (tidy_name(name or "") for name in names)), None)


class Option(BaseModel):
    name: str
    value: Any = ""
    focused: bool = False


class Data(BaseModel):
    name: str = ""
    options: list[Option] = []
    custom_id: str = ""


class Sent(BaseModel):
    """An interaction. One from a direct message has no guild and no member."""

    type: int
    id: Snowflake = "0"
    token: str = ""
    guild_id: Snowflake | None = None
    channel_id: Snowflake | None = None
    member: Member | None = None
    data: Data = Data()

    @property
    def options(self) -> dict[str, str]:
        return {option.name: str(option.value).replace("\x00", "").strip() for option in self.data.options}
