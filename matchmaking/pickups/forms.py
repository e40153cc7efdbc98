from typing import Any

from django import forms
from django.db.models import Q

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.names import folded_name
from elefrac_admin.web.fields import ProseField
from matchmaking.models import Pickup
from matchmaking.services.pickups.queues import MAX_SIDE_SIZE, USUAL_SIDE_SIZE
from ratings.models import Player, PlayerName, team_mode_choices


class PlayersField(ProseField):
    widget = forms.Textarea({"rows": 8})

    def __init__(self) -> None:
        super().__init__(help_text="One to a line: a player id, a Discord id or a whole name.")

    def clean(self, value: Any) -> list[Player]:
        lines = list(filter(None, map(str.strip, super().clean(value).splitlines())))
        if len(lines) > 2 * MAX_SIDE_SIZE:
            raise forms.ValidationError(f"List at most {2 * MAX_SIDE_SIZE} players.")
        return list(map(_one_player, lines))


def _one_player(text: str) -> Player:
    named = PlayerName.objects.filter(folded=folded_name(text)).values("player")
    for clue in (Q(external_id=text), Q(discord_id=text), Q(name=text), Q(pk__in=named)):
        found = {account.person for account in Player.objects.filter(clue)}
        if len(found) > 1:
            raise forms.ValidationError(f"Several players go by {text}. Use the player id.")
        if found:
            return found.pop()
    raise forms.ValidationError(f"No player goes by {text}.")


class AddForm(forms.Form):
    players = PlayersField()
    queue = forms.CharField(max_length=MAX_TEXT_LENGTH, help_text="Each queue has one open pickup at a time.")
    side_size = forms.IntegerField(
        label="Players a side",
        required=False,
        min_value=1,
        max_value=MAX_SIDE_SIZE,
        help_text=f"Empty keeps the queue's size, or is {USUAL_SIDE_SIZE} for a new queue.",
    )


class QueueForm(forms.Form):
    mode = forms.ChoiceField(choices=team_mode_choices)
    split = forms.ChoiceField(label="Split by", choices=Pickup.Splitter.choices)


class PickupActionForm(forms.Form):
    action = forms.CharField(required=False)
    remove = forms.ModelChoiceField(Player.objects.all(), required=False)
    replaces = forms.IntegerField(required=False)


class TrusteeForm(forms.Form):
    players = PlayersField()
