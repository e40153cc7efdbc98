from django import forms

from matchmaking.servers.api_keys import MAX_NAME_LENGTH


class ApiKeyForm(forms.Form):
    name = forms.CharField(
        label="Server", max_length=MAX_NAME_LENGTH, help_text="Such as EU 1. Warnings use this name."
    )
