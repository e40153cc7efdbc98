import re
from typing import Any

from django import forms
from django.utils.html import format_html

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.web.fields import PlainFloatField
from matchmaking.core.rules import BalanceRules
from matchmaking.lab.parameter_groups import COMMON, LABELS, Setting, grouped_settings
from matchmaking.lobbies.storage import balance_rules
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.credits import Credits
from ratings.models import RuleSet


class CompareForm(JobForm):
    rule_sets = forms.ModelMultipleChoiceField(
        RuleSet.objects.order_by("pk"),
        widget=forms.CheckboxSelectMultiple,
        help_text="The live one is always included.",
    )
    keep_cutover = forms.BooleanField(
        label="Keep the cutover, and leave out the matches before it", required=False
    )

    def parameters(self) -> dict[str, Any]:
        keys = [rule_set.pk for rule_set in self.cleaned_data["rule_sets"]]
        return {"rule_sets": keys, "ignore_cutover": not self.cleaned_data["keep_cutover"]}


class RuleSetForm(forms.Form):
    """A field for every parameter that the model uses, each with its meaning and range."""

    name = forms.CharField(max_length=100)

    def __init__(self, rule_set: RuleSet, **kwargs: Any) -> None:
        self._rules, self._balance = rule_set.rules, balance_rules(rule_set)
        self._groups = grouped_settings(rule_set)
        self._settings = [setting for group in self._groups.values() for setting in group]
        super().__init__(**kwargs)
        self.initial = {setting.key: setting.value for setting in self._settings} | {"name": rule_set.name}
        self.fields.update({setting.key: _field_for(setting) for setting in self._settings})

    def groups(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Gives each group's title and fields, and whether it is shown open."""
        fields = {title: [self[setting.key] for setting in own] for title, own in self._groups.items()}
        return [(title, own, title == COMMON or any(f.errors for f in own)) for title, own in fields.items()]

    def rules(self) -> AnyRules:
        return self._rules._replace(**{name: self.cleaned_data[name] for name in self._rules._fields})

    def balance(self) -> BalanceRules:
        entered = {name: self.cleaned_data[name] for name in BalanceRules._fields if name in self.fields}
        sides = {
            s.mode: self.cleaned_data[s.key] for s in self._settings if s.mode and self.cleaned_data[s.key]
        }
        return self._balance._replace(**entered, side_credits=sides)

    def clean(self) -> None:
        if self.errors:
            return
        for setting in self._settings:
            if self.cleaned_data[setting.key] is None:  # An empty credit is none.
                self.cleaned_data[setting.key] = 0.0
        for name, problem in model_of(self.rules()).contradictions(edited_from=self._rules).items():
            self.add_error(name, _with_labels(problem))


def _field_for(setting: Setting) -> forms.Field:
    meaning, low, high = setting.parameter
    if setting.kind is bool:
        help_text = format_html("{} <code>{}</code>", meaning, setting.name)
        return forms.BooleanField(label=setting.label, help_text=help_text, required=False)
    help_text = format_html(
        "{} From {} to {}. <code>{}</code>", meaning, f"{low:g}", f"{high:g}", setting.name
    )
    kind: Any = forms.IntegerField if setting.kind is int else PlainFloatField
    is_credit = setting.name in Credits._fields
    return kind(
        label=setting.label, help_text=help_text, min_value=low, max_value=high, required=not is_credit
    )


def _with_labels(problem: str) -> str:
    """A model names another parameter as it is stored, and the form shows it under its label."""
    return re.sub(r"\w+_\w+", lambda name: f"{name[0]} ({LABELS[name[0]]})", problem)
