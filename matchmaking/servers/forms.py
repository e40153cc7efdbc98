from django import forms

from matchmaking.models import Power
from matchmaking.servers.api_keys import MAX_NAME_LENGTH

POWERS_OF_HOLDERS = {
    "others": [Power.RESULTS],
    "us": [Power.RESULTS, Power.TEAMS, Power.PLAYERS],
    "matchmaker": list(Power),
}


class ApiKeyForm(forms.Form):
    name = forms.CharField(
        label="Server", max_length=MAX_NAME_LENGTH, help_text="Such as EU 1. Warnings use this name."
    )
    holder = forms.ChoiceField(
        label="Who will hold the key?",
        widget=forms.RadioSelect,
        initial="others",
        choices={
            "others": "Someone else, who hosts a server. It can only report results.",
            "us": "Our own server or bot. It can also ask for teams and describe players.",
            "matchmaker": "Our own matchmaker. It can also read every rating.",
        },
        help_text="Whoever can ask for teams can work out ratings, by asking often.",
    )


class PowersForm(forms.Form):
    results = forms.BooleanField(
        required=False,
        help_text="Report results and complaints. Read lobbies, and players' wins and losses.",
    )
    teams = forms.BooleanField(
        required=False,
        help_text="Ask for teams, change lobbies, and run queues. By asking often, the holder can work out "
        "any player's rating or tier.",
    )
    players = forms.BooleanField(required=False, help_text="Set names, levels, Discord ids and tiers.")
    ratings = forms.BooleanField(required=False, help_text="Read every player's rating.")
