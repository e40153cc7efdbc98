from django import forms


class TrafficForm(forms.Form):
    """The limits keep a comparison to a second or two."""

    players_per_wave = forms.IntegerField(label="Players a wave", min_value=2, max_value=500)
    side_size = forms.IntegerField(label="Side size", min_value=1, max_value=10)
    timer_seconds = forms.IntegerField(label="Timer, in seconds", min_value=10, max_value=3600)
    party_percent = forms.IntegerField(label="Parties, % of tickets", min_value=0, max_value=75)
    seed = forms.IntegerField(label="Seed", min_value=0, max_value=10**9)
