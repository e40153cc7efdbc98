"""The forms of whoever runs a night by hand."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone
from more_itertools import map_reduce

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.web.fields import MomentField, ProseField
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.results.forms import DurationField, ScoreField
from matchmaking.results.winners import Outcome
from ratings.models import Player, is_balanced
from ratings.modes.forms import ModeSelect
from ratings.modes.popularity import team_modes_by_use, usual_mode
from ratings.players.forms import PlayersField, ids_of

PARTIES = "ABCDEFGH"


def ticked_in(sent: QueryDict) -> dict[str, str]:
    """Each ticked row sends `here`, with a player id or a new name, and `party-` followed by the same.

    Gives each one's party, which is empty for a solo.
    """
    values = [value for value in sent.getlist("here") if value and "\x00" not in value]
    return {value: str(sent.get(f"party-{value}", "")) for value in values}


def _one_game(names: Sequence[str], *, may_add: bool) -> list[str]:
    if len(names) > MAX_PLAYERS:
        raise forms.ValidationError(f"A game holds at most {MAX_PLAYERS} players.")
    return ids_of(names, may_add=may_add)


class WhoIsHereForm(forms.Form):
    mode = forms.ChoiceField(
        choices=lambda: [choice for choice in team_modes_by_use() if is_balanced(choice[0])],
        initial=usual_mode,
        widget=ModeSelect,
    )

    @cached_property
    def ticked(self) -> dict[str, str]:
        data: Any = self.data
        return ticked_in(data) if self.is_bound else {}

    def clean(self) -> None:
        if len(self.ticked) < 2:
            raise forms.ValidationError("Tick at least two players.")
        members = zip(_one_game(list(self.ticked), may_add=True), self.ticked.values(), strict=True)
        parties = map_reduce(members, lambda one: one[1] or (one[0],), lambda one: one[0])
        self.cleaned_data["parties"] = list(parties.values())


class OutcomeForm(forms.Form):
    winner = forms.TypedChoiceField(
        label="Result",
        choices=[("", "Choose…"), (1, "Side 1 won"), (2, "Side 2 won"), (0, "A draw")],
        coerce=int,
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

    def clean(self) -> None:
        scores = {name: self.cleaned_data.get(name) for name in ("team_1_score", "team_2_score")}
        missing = [name for name, score in scores.items() if score is None and name not in self.errors]
        if len(missing) == 1 and not self.errors.keys() & scores.keys():
            self.add_error(missing[0], "Give both sides' scores, or neither.")

    def outcome(self, left: Sequence[str] = ()) -> Outcome:
        return Outcome(**{name: self.cleaned_data[name] for name in OutcomeForm.base_fields}, left=left)


class PastResultForm(OutcomeForm):
    field_order = ["team_1", "team_2", "may_add", "mode"]

    team_1 = ProseField(label="Side 1", help_text="Names or ids, with commas or line breaks between.")
    team_2 = ProseField(label="Side 2")
    may_add = forms.BooleanField(label="Add any unknown name as a new player", required=False)
    mode = forms.ChoiceField(choices=team_modes_by_use, initial=usual_mode, widget=ModeSelect)

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        first, second = (
            list(filter(None, map(str.strip, re.split(r"[,;\n]", self.cleaned_data[side]))))
            for side in ("team_1", "team_2")
        )
        if not (first and second):
            raise forms.ValidationError("Each side needs a player.")
        ids = _one_game(first + second, may_add=self.cleaned_data["may_add"])
        self.cleaned_data["sides"] = [ids[: len(first)], ids[len(first) :]]


class ChangeForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("swap", "trade", "reroll", "cancel")])
    going = forms.CharField(max_length=MAX_TEXT_LENGTH, required=False)
    coming = forms.CharField(max_length=MAX_TEXT_LENGTH, required=False)
    may_add = forms.BooleanField(required=False)

    def clean(self) -> None:
        asked = self.cleaned_data
        if asked.get("action") == "swap" and not (asked.get("going") or asked.get("coming")):
            raise forms.ValidationError("Say who goes out, who comes in, or both.")
        if asked.get("action") == "swap" and asked.get("coming"):
            (asked["coming"],) = ids_of([asked["coming"]], may_add=asked["may_add"])


class PairForm(forms.Form):
    players = PlayersField()

    def clean_players(self) -> list[Player]:
        if len(self.cleaned_data["players"]) != 2:
            raise forms.ValidationError("List two players.")
        return self.cleaned_data["players"]
