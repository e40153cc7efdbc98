"""The boxes in which staff type a player, and the forms about players."""

from collections.abc import Sequence
from typing import Any

from django import forms
from more_itertools import duplicates_everseen

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.forms import UploadForm
from elefrac_admin.tablefile.values import Unreadable, read_id, word_of
from elefrac_admin.web.fields import ProseField
from ratings.models import Player
from ratings.players.accounts import reported_name
from ratings.players.files import PLAYERS_FILE
from ratings.players.finding import accounts_called, player_called


class PlayersUploadForm(UploadForm):
    layout = PLAYERS_FILE


class RenameForm(forms.Form):
    name = forms.CharField(label="Chosen name", max_length=MAX_TEXT_LENGTH, required=False)

    def __init__(self, player: Player, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.initial["name"] = player.name if player.name_is_chosen else ""
        self.fields["name"].help_text = (
            "It stays, whatever servers and files report, and a search still finds the old name. "
            f"Leave it empty to use the reported name, which is {reported_name(player)}."
        )


class PlayerField(forms.CharField):
    """Gives one person, or `None` if it may be left empty and is."""

    # A form sets this to the player whose page it is on, to find another of the same name.
    besides: Player | None = None

    def __init__(self, **kwargs: Any) -> None:
        kwargs.setdefault("help_text", "A player id, a Discord id or a whole name.")
        super().__init__(max_length=MAX_TEXT_LENGTH, **kwargs)

    def clean(self, value: Any) -> Player | None:
        if not (text := super().clean(value)):
            return None
        try:
            player = player_called(text, besides=self.besides)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if player is None:
            raise forms.ValidationError(f"No {'other ' if self.besides else ''}player goes by {text}.")
        return player


class PlayersField(ProseField):
    """Gives a person for each line, of which there may be `most`."""

    widget = forms.Textarea({"rows": 8})

    def __init__(self, *, most: int = 40, **kwargs: Any) -> None:
        kwargs.setdefault("help_text", "One to a line: a player id, a Discord id or a whole name.")
        super().__init__(**kwargs)
        self.most = most

    def clean(self, value: Any) -> list[Player]:
        lines = list(filter(None, map(str.strip, super().clean(value).splitlines())))
        if len(lines) > self.most:
            raise forms.ValidationError(f"List at most {self.most} players.")
        known = _accounts_of(lines)
        if unknown := [line for line in lines if line not in known]:
            raise forms.ValidationError(f"No player goes by {', '.join(unknown)}.")
        return [known[line].person for line in lines]


def ids_of(names: Sequence[str], *, may_add: bool) -> list[str]:
    """Reads the players of one game. A name makes a new player only if asked to, so that a slip cannot."""
    try:
        texts = list(map(read_id, names))
    except Unreadable as problem:
        raise forms.ValidationError(f"One of the names will not do: {problem}.") from None
    known = _accounts_of(texts)
    new: dict[str, str] = {}
    ids = [
        known[text].external_id if text in known else new.setdefault(word_of(text), text) for text in texts
    ]
    if new and not may_add:
        listed = ", ".join(new.values())
        raise forms.ValidationError(
            f"Nobody goes by {listed}. Check the spelling, or tick the box to add them."
        )
    people = (known[text].person.external_id if text in known else new[word_of(text)] for text in texts)
    if twice := next(duplicates_everseen(people), None):
        raise forms.ValidationError(f"{twice} is there twice.")
    return ids


def _accounts_of(texts: Sequence[str]) -> dict[str, Player]:
    try:
        return accounts_called(texts)
    except Refusal as refusal:
        raise forms.ValidationError(str(refusal)) from None
