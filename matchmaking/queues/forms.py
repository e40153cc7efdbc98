from django import forms

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from matchmaking.models import Pickup
from matchmaking.play.forms import PlayersField
from matchmaking.queues.queues import MAX_SIDE_SIZE, USUAL_SIDE_SIZE
from ratings.models import Player, team_mode_choices
from ratings.modes.forms import ModeSelect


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
    mode = forms.ChoiceField(choices=team_mode_choices, widget=ModeSelect)
    split = forms.ChoiceField(label="Split by", choices=Pickup.Splitter.choices)


class PickupActionForm(forms.Form):
    action = forms.CharField(required=False)
    remove = forms.ModelChoiceField(Player.objects.all(), required=False)
    replaces = forms.IntegerField(required=False)


class TrusteeForm(forms.Form):
    players = PlayersField()
