from typing import Any

from django import forms
from django.utils.html import format_html

from elefrac_admin.models import STAT_WORDS, Site
from elefrac_admin.web.navigation import Link, other_methods
from ratings.models import hidden_modes
from ratings.modes.editing import MAX_NAME_LENGTH

_STAT_LABELS = {"exiles": "kills", "assists": "assists", "times_exiled": "deaths", "damage": "damage"}
USUAL, SHOWN, HIDDEN = "usual", "shown", "hidden"


class SiteForm(forms.Form):
    name = forms.CharField(label="The site's name", max_length=60)

    def __init__(self, site: Site, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.initial = {"name": site.name, **site.words}
        for stat, plain in _STAT_LABELS.items():
            self.fields[stat] = forms.CharField(label=f"Your word for {plain}", max_length=20, required=False)

        for link in other_methods():
            self.fields[link.route] = _menu_field(link)
            if link.route in site.hidden_methods:
                self.initial[link.route] = HIDDEN
            else:
                self.initial[link.route] = (
                    SHOWN if link.is_used and link.route in site.shown_methods else USUAL
                )

    def methods(self, choice: str) -> list[str]:
        """Gives the routes of the other methods for which this was chosen."""
        return [link.route for link in other_methods() if self.cleaned_data[link.route] == choice]

    def stat_words(self) -> dict[str, str]:
        given = {stat: self.cleaned_data[stat] for stat in STAT_WORDS}
        return {stat: word for stat, word in given.items() if word not in ("", STAT_WORDS[stat])}


def _menu_field(method: Link) -> forms.ChoiceField:
    choices, use = [(USUAL, "Show it"), (HIDDEN, "Hide it")], ""
    if method.is_used:
        choices = [(USUAL, "Show it once it is used"), (SHOWN, "Show it"), (HIDDEN, "Hide it")]
        use = "This site uses it. " if method.is_used() else "This site has not used it yet. "
    return forms.ChoiceField(
        label=f"{method.label} in the menu",
        choices=choices,
        required=False,
        help_text=format_html('{}<a href="{}">Open {}</a>', use, method.url, method.label),
    )


class ModeForm(forms.Form):
    name = forms.CharField(
        label="Name", max_length=MAX_NAME_LENGTH, help_text="Such as 4v4. It has two sides."
    )
    is_balanced = forms.BooleanField(label="Split its lobbies into fair teams", initial=True, required=False)
    is_rated = forms.BooleanField(label="Rate its matches", initial=True, required=False)


class EditModeForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH, help_text="Files and servers can still use its old names."
    )
    is_hidden = forms.BooleanField(
        label="Hide it from menus",
        required=False,
        help_text="Its matches and ratings stay, and files and servers can still name it.",
    )


class ModeSelect(forms.Select):
    """Offers a hidden mode only where it is already chosen, as by a link or in a queue's settings."""

    def optgroups(self, name: str, value: list[str], attrs: Any = None) -> Any:
        left_out = hidden_modes().difference(value)
        groups = super().optgroups(name, value, attrs)
        return [(label, options, n) for label, options, n in groups if options[0]["value"] not in left_out]
