"""Making and changing rule sets. Nothing here touches a rating."""

from itertools import chain, count

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Refusal
from matchmaking.core.rules import BalanceRules
from matchmaking.models import Advice
from ratings.core.catalogue import AnyRules
from ratings.ledger.generations import ratings_lock
from ratings.models import RuleSet


def free_name(stem: str) -> str:
    names = chain([stem], (f"{stem} {number}" for number in count(2)))
    return next(name for name in names if not RuleSet.objects.filter(name=name).exists())


def copy_rule_set(
    actor: Actor, original: RuleSet, suffix: str = "copy", rules: AnyRules | None = None
) -> RuleSet:
    with ratings_lock():
        name = free_name(f"{original.name[:80]} {suffix}")
        rating = (rules or original.rules)._asdict()
        copy = RuleSet.objects.create(
            name=name, model=original.model, rating=rating, balancing=original.balancing
        )
        audit(actor, "Made a rule set", copy, f"From {original}")
    return copy


def edit_rule_set(actor: Actor, rule_set: RuleSet, name: str, rules: AnyRules, balance: BalanceRules) -> None:
    with ratings_lock():
        stored = RuleSet.objects.get(pk=rule_set.pk)
        if stored.frozen:
            raise Refusal(
                f"{stored} ships with the product or has been live, so it cannot be edited. Copy it."
            )
        if RuleSet.objects.filter(name=name).exclude(pk=stored.pk).exists():
            raise Refusal(f"Another rule set is called {name}.")
        before = {"name": stored.name} | stored.rules._asdict() | BalanceRules(**stored.balancing)._asdict()
        after = {"name": name} | rules._asdict() | balance._asdict()
        if after != before:
            # It is now somebody's own, and nothing has tested it.
            stored.suggestion = ""
            Advice.objects.filter(rule_set=stored).delete()
        stored.name, stored.rating, stored.balancing = name, rules._asdict(), balance._asdict()
        stored.save()
        changes = (f"{key}: {before[key]} to {value}" for key, value in after.items() if value != before[key])
        audit(actor, "Edited a rule set", stored, "; ".join(changes))


def delete_rule_set(actor: Actor, rule_set: RuleSet) -> None:
    """The audit log keeps its values, so that it can be made again."""
    with ratings_lock():
        draft = RuleSet.objects.filter(pk=rule_set.pk, frozen=False).first()
        if draft is None:
            raise Refusal(f"{rule_set} ships with the product or has been live, so it cannot be deleted.")
        unusual = (
            f"{name}: {value}"
            for rules in (draft.rules, BalanceRules(**draft.balancing))
            for name, value in rules._asdict().items()
            if value != rules._field_defaults[name]
        )
        title = f"{draft} ({draft.get_model_display()})"
        audit(actor, "Deleted a rule set", detail="; ".join([title, *unusual]))
        draft.delete()
