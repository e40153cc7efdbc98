from datetime import timedelta
from typing import Any

from django import forms
from more_itertools import unique_everseen

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.db.sorting import Caseless
from elefrac_admin.names import storable
from elefrac_admin.web.fields import ProseField
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.models import Guild, Queue
from matchmaking.models.queues import Splitter
from matchmaking.queues.editing import MAX_SIDE_SIZE
from ratings.models import Player
from ratings.modes.forms import ModeSelect
from ratings.modes.popularity import team_modes_by_use
from ratings.players.forms import PlayerField, PlayersField, ids_of

MAX_MAPS = 100
BAN_HOURS = {
    1: "An hour",
    6: "6 hours",
    24: "A day",
    72: "3 days",
    168: "A week",
    720: "30 days",
    8760: "A year",
}


class MapsField(ProseField):
    """Gives a list of names."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        lines = (storable(line.strip()) for line in super().clean(value).splitlines())
        maps = list(unique_everseen(filter(None, lines), key=str.casefold))
        if len(maps) > MAX_MAPS:
            raise forms.ValidationError(f"List at most {MAX_MAPS} maps.")
        return maps


class QueueForm(forms.Form):
    """Its fields are those of a `Queue`."""

    name = forms.CharField(max_length=MAX_TEXT_LENGTH, help_text="Such as 4v4. Bots name the queue by it.")
    side_size = forms.IntegerField(label="Players a side", min_value=1, max_value=MAX_SIDE_SIZE)
    mode = forms.ChoiceField(choices=team_modes_by_use, widget=ModeSelect)
    split = forms.ChoiceField(
        label="Split by",
        choices=Splitter.choices,
        help_text="If under half of the players have a tier, the balancer stands in for a tier draft.",
    )
    starts_when_full = forms.BooleanField(
        label="Start a game as soon as it is full",
        required=False,
        help_text="Otherwise someone has to roll it, and the next two settings do not apply.",
    )
    ready_minutes = forms.IntegerField(
        label="Minutes for the ready check",
        min_value=0,
        max_value=30,
        help_text="It asks those who signed up over 10 minutes before the queue filled. 0 turns it off.",
    )
    sign_up_minutes = forms.IntegerField(label="Minutes that a sign-up lasts", min_value=5, max_value=10_080)
    maps = MapsField(
        required=False, help_text="One to a line. Each game draws one, but not one of the last two."
    )
    channel_id = forms.CharField(label="Discord channel's id", max_length=20, required=False)
    is_closed = forms.BooleanField(
        label="Closed", required=False, help_text="Nobody can sign up. Its past games stay."
    )

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        channels = {key: f"#{name}" for guild in Guild.objects.all() for key, name in guild.channels.items()}
        if channels:
            present = self.initial.get("channel_id") or ""
            self.fields["channel_id"].label = "Discord channel"
            self.fields["channel_id"].widget = forms.Select(
                choices=list(({present: present} | {"": "None"} | channels).items())
            )


class NewQueueForm(QueueForm):
    folded_fields = ["split", "starts_when_full", "ready_minutes", "sign_up_minutes", "maps"]

    mode = forms.ChoiceField(
        choices=lambda: [("", "The one with its name, or else the most played"), *team_modes_by_use()],
        widget=ModeSelect,
        required=False,
    )
    is_closed = None  # type: ignore[assignment]


class AddForm(forms.Form):
    queue = forms.ModelChoiceField(
        Queue.objects.order_by(Caseless("name")), to_field_name="name", empty_label=None
    )
    players = ProseField(help_text="One to a line: a player id, a Discord id or a whole name.")
    may_add = forms.BooleanField(label="Add any unknown name as a new player", required=False)

    def clean(self) -> None:
        if self.errors:
            return
        names = list(filter(None, map(str.strip, self.cleaned_data["players"].splitlines())))
        if len(names) > MAX_PLAYERS:
            raise forms.ValidationError(f"List at most {MAX_PLAYERS} players.")
        self.cleaned_data["player_ids"] = ids_of(names, may_add=self.cleaned_data["may_add"])


class PickupActionForm(forms.Form):
    action = forms.CharField(required=False)
    remove = forms.ModelChoiceField(Player.objects.all(), required=False)
    ready = forms.ModelChoiceField(Player.objects.all(), required=False)
    replaces = forms.IntegerField(required=False, min_value=1)


class BanForm(forms.Form):
    player = PlayerField()
    length = forms.TypedChoiceField(
        label="For", choices=BAN_HOURS, coerce=lambda hours: timedelta(hours=int(hours)), initial=24
    )
    reason = forms.CharField(max_length=MAX_TEXT_LENGTH, help_text="The player is told this if they sign up.")


class TrusteeForm(forms.Form):
    players = PlayersField()
