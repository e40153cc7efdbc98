"""The parts that every message is made of, within Discord's limits."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from enum import IntEnum
from typing import Any, NamedTuple

from more_itertools import chunked

from matchmaking.discord.rest import is_id
from matchmaking.outbox.markup import MESSAGE_LENGTH, cut, escaped, length_of
from ratings.models import Player

BUTTONS_IN_A_ROW, ROWS, LABEL_LENGTH, MENTIONS = 5, 5, 80, 100
# A name is cut to the first of these widths at which its message fits.
NAME_WIDTHS, LABEL_WIDTH = (40, 16, 8), 60
NO_PREVIEWS, ONLY_FOR_THE_CALLER = 1 << 2, 1 << 6


class Style(IntEnum):
    PRIMARY = 1
    PLAIN = 2
    DANGER = 4


class Button(NamedTuple):
    """A press comes back with the `action` and the values."""

    label: str
    action: str
    values: Sequence[int | str]
    style: Style = Style.PLAIN

    def as_json(self) -> dict[str, Any]:
        custom_id = ":".join(map(str, (self.action, *self.values)))
        return {
            "type": 2,
            "style": self.style.value,
            "label": cut(self.label, LABEL_LENGTH),
            "custom_id": custom_id,
        }


class Message(NamedTuple):
    text: str
    buttons: Sequence[Button] = ()
    # The Discord ids of those who are notified when it is first posted. Nobody else ever is.
    pinged: Sequence[str] = ()

    @property
    def mentioned(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"<@(\d+)>", cut(self.text, MESSAGE_LENGTH))))

    def as_json(self, only: Collection[str] | None = None) -> dict[str, Any]:
        """Discord may show a mention that is not allowed as an unknown user.

        An edit or a private answer notifies nobody, so it allows them all. A new post allows `only` some.
        """
        rows = list(chunked(self.buttons, BUTTONS_IN_A_ROW))[:ROWS]
        allowed = [one for one in self.mentioned if only is None or one in only]
        return {
            "content": cut(self.text, MESSAGE_LENGTH),
            "components": [{"type": 1, "components": [button.as_json() for button in row]} for row in rows],
            "allowed_mentions": {"parse": [], "users": allowed[:MENTIONS]},
        }


class People:
    """Writes players as mentions or, if their Discord id is not known, by name."""

    def __init__(self, players: Collection[Player]) -> None:
        unlinked = [player.pk for player in players if not is_id(player.discord_id)]
        aliases = Player.objects.filter(merged_into__in=unlinked).exclude(discord_id="")
        known = [*(aliases.values_list("merged_into", "discord_id") if unlinked else ())]
        known += [(player.pk, player.discord_id) for player in players]
        self._ids = {key: discord_id for key, discord_id in known if is_id(discord_id)}
        self._width = NAME_WIDTHS[0]

    def ids(self, players: Collection[Player]) -> list[str]:
        return [self._ids[player.pk] for player in players if player.pk in self._ids]

    def one(self, player: Player) -> str:
        return (
            f"<@{self._ids[player.pk]}>" if player.pk in self._ids else escaped(cut(player.name, self._width))
        )

    def all(self, players: Collection[Player]) -> str:
        return ", ".join(map(self.one, players)) or "nobody"

    def fitted(self, write: Callable[[], list[str]]) -> str:
        """Joins the lines that `write` gives, with names as long as one message allows."""
        for self._width in NAME_WIDTHS:
            text = "\n".join(write())
            if length_of(text) <= MESSAGE_LENGTH:
                break
        return text


def label(name: object) -> str:
    """Writes the name of a queue, a map or a mode."""
    return escaped(cut(str(name), LABEL_WIDTH))


def countdown(moment: datetime) -> str:
    """Discord shows this as "in 3 minutes", and keeps it up to date."""
    return f"<t:{int(moment.timestamp())}:R>"
