from typing import Any

from django import forms

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.web.fields import PlainFloatField
from matchmaking.core.rules import BALANCE_PARAMETERS, BalanceRules
from ratings.core.catalogue import AnyRules, model_of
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
    """A field for every parameter, each with its meaning and range."""

    name = forms.CharField(max_length=100)

    def __init__(self, rule_set: RuleSet, **kwargs: Any) -> None:
        self._rules, balance = rule_set.rules, BalanceRules(**rule_set.balancing)
        values = self._rules._asdict() | balance._asdict()
        super().__init__(**kwargs)
        self.initial = values | {"name": rule_set.name}
        defaults = self._rules._field_defaults | balance._field_defaults
        for name, parameter in {**rule_set.rating_model.parameters, **BALANCE_PARAMETERS}.items():
            if isinstance(defaults[name], bool):
                self.fields[name] = forms.BooleanField(
                    label=name, help_text=parameter.meaning, required=False
                )
            else:
                low, high = parameter.low, parameter.high
                help_text = f"{parameter.meaning} From {low:g} to {high:g}."
                kind: Any = forms.IntegerField if isinstance(defaults[name], int) else PlainFloatField
                self.fields[name] = kind(label=name, help_text=help_text, min_value=low, max_value=high)

    def rules(self) -> AnyRules:
        return self._rules._replace(**{name: self.cleaned_data[name] for name in self._rules._fields})

    def balance(self) -> BalanceRules:
        return BalanceRules._make(self.cleaned_data[name] for name in BalanceRules._fields)

    def clean(self) -> None:
        if self.errors:
            return
        model = model_of(self.rules())
        for name, problem in model.contradictions(edited_from=self._rules).items():
            self.add_error(name, problem)
        if self.balance().even_chance and not model.values_parties:
            self.add_error("even_chance", "Only team skill knows what an extra player is worth.")
