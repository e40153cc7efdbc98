from django import forms


class ConnectForm(forms.Form):
    site_url = forms.CharField(
        label="This site's address",
        max_length=200,
        help_text="Discord sends commands to it, so it must be on HTTPS.",
    )
    guild_id = forms.CharField(
        label="Your Discord server's id",
        max_length=40,
        help_text="Turn on Developer Mode in Discord, right-click the server, and copy its id.",
    )
