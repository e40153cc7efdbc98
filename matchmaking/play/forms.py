"""The forms of whoever runs a night by hand."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone
from more_itertools import duplicates_everseen, map_reduce

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.names import folded_name
from elefrac_admin.tablefile.values import Unreadable, read_id
from elefrac_admin.web.fields import MomentField, ProseField
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.play.by_hand import usual_mode
from matchmaking.results.forms import DurationField, ScoreField
from matchmaking.results.winners import Outcome
from ratings.models import Player, PlayerName, is_balanced, team_mode_choices
from ratings.modes.forms import ModeSelect
from ratings.players.typed_names import TypedNames

PARTIES = "ABCDEFGH"


def _ids_of(names: Sequence[str], *, may_add: bool) -> list[str]:
    """Reads the players of one game. A name makes a new player only if asked to, so that a slip cannot."""
    known = TypedNames(names)
    try:
        ids = [known.id_of(read_id(name)) for name in names]
    except Unreadable as problem:
        raise forms.ValidationError(f"One of the names will not do: {problem}.") from None
    if known.new and not may_add:
        new = ", ".join(known.new.values())
        raise forms.ValidationError(f"Nobody goes by {new}. Check the spelling, or tick the box to add them.")
    if twice := next(duplicates_everseen(ids), None):
        raise forms.ValidationError(f"{twice} is there twice.")
    if len(ids) > MAX_PLAYERS:
        raise forms.ValidationError(f"A game holds at most {MAX_PLAYERS} players.")
    return ids


class PlayersField(ProseField):
    widget = forms.Textarea({"rows": 8})

    def __init__(self) -> None:
        super().__init__(help_text="One to a line: a player id, a Discord id or a whole name.")

    def clean(self, value: Any) -> list[Player]:
        lines = list(filter(None, map(str.strip, super().clean(value).splitlines())))
        if len(lines) > MAX_PLAYERS:
            raise forms.ValidationError(f"List at most {MAX_PLAYERS} players.")
        return list(map(_one_player, lines))


class WhoIsHereForm(forms.Form):
    """Each ticked row sends `here`, with a player id or a new name, and `party-` followed by the same."""

    mode = forms.ChoiceField(
        choices=lambda: [c for c in team_mode_choices() if is_balanced(c[0])],
        initial=usual_mode,
        widget=ModeSelect,
    )

    @cached_property
    def ticked(self) -> dict[str, str]:
        """Gives each one's party, which is empty for a solo."""
        if not self.is_bound:
            return {}
        data: Any = self.data
        values = [value for value in data.getlist("here") if value and "\x00" not in value]
        return {value: data.get(f"party-{value}", "") for value in values}

    def clean(self) -> None:
        if len(self.ticked) < 2:
            raise forms.ValidationError("Tick at least two players.")
        ids = _ids_of(list(self.ticked), may_add=True)
        members = zip(ids, self.ticked.values(), strict=True)
        parties = map_reduce(members, lambda one: one[1] or (one[0],), lambda one: one[0])
        self.cleaned_data["parties"] = list(parties.values())


class OutcomeForm(forms.Form):
    winner = forms.TypedChoiceField(
        label="Result", choices=[(1, "Side 1 won"), (2, "Side 2 won"), (0, "A draw")], coerce=int
    )
    team_1_score = ScoreField(label="Side 1's score")
    team_2_score = ScoreField(label="Side 2's score")
    map = forms.CharField(max_length=MAX_TEXT_LENGTH, required=False)
    duration = DurationField()
    played_at = MomentField(label="Ended at", required=False, help_text="In your time zone. Empty means now.")

    def clean_played_at(self) -> Any:
        if self.cleaned_data["played_at"] and self.cleaned_data["played_at"] > timezone.now():
            raise forms.ValidationError("That is in the future.")
        return self.cleaned_data["played_at"]

    def outcome(self, left: Sequence[str] = ()) -> Outcome:
        return Outcome(**{name: self.cleaned_data[name] for name in OutcomeForm.base_fields}, left=left)


class PastResultForm(OutcomeForm):
    field_order = ["team_1", "team_2", "may_add", "mode"]

    team_1 = ProseField(label="Side 1", help_text="Names or ids, with commas or line breaks between.")
    team_2 = ProseField(label="Side 2")
    may_add = forms.BooleanField(label="Add any unknown name as a new player", required=False)
    mode = forms.ChoiceField(choices=team_mode_choices, initial=usual_mode, widget=ModeSelect)

    def clean(self) -> None:
        if self.errors:
            return
        first, second = (
            list(filter(None, map(str.strip, re.split(r"[,;\n]", self.cleaned_data[side]))))
            for side in ("team_1", "team_2")
        )
        if not (first and second):
            raise forms.ValidationError("Each side needs a player.")
        ids = _ids_of(first + second, may_add=self.cleaned_data["may_add"])
        self.cleaned_data["sides"] = [ids[: len(first)], ids[len(first) :]]


class ChangeForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("swap", "reroll", "cancel")])
    going = forms.CharField(max_length=MAX_TEXT_LENGTH, required=False)
    coming = forms.CharField(max_length=MAX_TEXT_LENGTH, required=False)
    may_add = forms.BooleanField(required=False)

    def clean(self) -> None:
        asked = self.cleaned_data
        if asked.get("action") == "swap" and not (asked.get("going") or asked.get("coming")):
            raise forms.ValidationError("Say who goes out, who comes in, or both.")
        if asked.get("action") == "swap" and asked.get("coming"):
            (asked["coming"],) = _ids_of([asked["coming"]], may_add=asked["may_add"])


class PairForm(forms.Form):
    players = PlayersField()

    def clean_players(self) -> list[Player]:
        if len(self.cleaned_data["players"]) != 2:
            raise forms.ValidationError("List two players.")
        return self.cleaned_data["players"]


def _one_player(text: str) -> Player:
    named = PlayerName.objects.filter(folded=folded_name(text)).values("player")
    for clue in (Q(external_id=text), Q(discord_id=text), Q(name=text), Q(pk__in=named)):
        found = {account.person for account in Player.objects.filter(clue)}
        if len(found) > 1:
            raise forms.ValidationError(f"Several players go by {text}. Use the player id.")
        if found:
            return found.pop()
    raise forms.ValidationError(f"No player goes by {text}.")
