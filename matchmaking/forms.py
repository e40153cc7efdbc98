from django import forms

from elefrac_admin.tablefile.forms import UploadForm
from matchmaking.services.api_keys import MAX_NAME_LENGTH
from matchmaking.services.match_files import MATCHES_FILE


class MatchesUploadForm(UploadForm):
    layout = MATCHES_FILE


class ApiKeyForm(forms.Form):
    name = forms.CharField(
        label="Server", max_length=MAX_NAME_LENGTH, help_text="Such as EU 1. Warnings use this name."
    )
