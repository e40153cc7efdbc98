from typing import Any

from django import forms

from elefrac_admin.tablefile.forms import UploadForm
from ratings.core.kill_skill import MAX_ARMS_LEVEL, KillRules
from ratings.kills.reports import KILLS_FILE
from ratings.models import KillSettings, Weapon

WEAPONS_SHOWN = 500


class KillsUploadForm(UploadForm):
    layout = KILLS_FILE


def _points(label: str, meaning: str, high: int = 1000) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=meaning, min_value=0, max_value=high)


class KillSettingsForm(forms.Form):
    max_gain = _points("Cap on a gain", "Before the weapon multiplies it by 5 to 6.")
    max_loss = _points("Cap on a loss", "Before the weapon multiplies it by 5 to 6.")
    penalty = _points("Penalty", "For a suicide or team kill, before the weapon multiplies it by 1 to 2.")
    win_award = _points("Award for a win", "For each winner of a match that has a kill feed.")
    default_arms_level = _points("Default arms level", "For a weapon that has none below.", MAX_ARMS_LEVEL)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = KillSettings.rules()._asdict()
        first = Weapon.objects.order_by("pk")[:WEAPONS_SHOWN]
        self._weapons = {f"weapon-{w.pk}": w for w in sorted(first, key=lambda weapon: weapon.folded)}
        for name, weapon in self._weapons.items():
            self.fields[name] = forms.IntegerField(
                label=weapon.name,
                initial=weapon.arms_level,
                required=False,
                min_value=0,
                max_value=MAX_ARMS_LEVEL,
            )

    def constant_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in KillRules._fields]

    def weapon_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._weapons]

    def rules(self) -> KillRules:
        return KillRules(*(self.cleaned_data[name] for name in KillRules._fields))

    def arms_levels(self) -> dict[int, int | None]:
        return {w.pk: self.cleaned_data[name] for name, w in self._weapons.items() if name in self.data}
