"""The drafts that the site makes by itself: one with credits, and one that is fitted. Hold `ratings_lock`.

Each is brought up to date in place, so they never pile up. Once edited or switched to, it is left alone.
"""

from typing import Any

from elefrac_admin.audit.services import Actor, audit
from matchmaking.lab.rule_sets import free_name
from matchmaking.models import Advice
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.credits import Credits
from ratings.ledger.generations import PRESETS
from ratings.models import RuleSet

FITTED_FROM = "team_skill_scores"
WITH_CREDITS = " with credits"


def suggest_credits(live: RuleSet, credits: Credits) -> RuleSet:
    stem = live.name.partition(WITH_CREDITS)[0][:80] + WITH_CREDITS
    return _suggest(RuleSet.Suggestion.CREDITS, stem, live.rules, live.balancing | credits._asdict())


def suggest_fitted(rules: AnyRules) -> RuleSet:
    return _suggest(RuleSet.Suggestion.FITTED, f"{FITTED_FROM} fitted", rules, PRESETS[FITTED_FROM][1])


def _suggest(kind: RuleSet.Suggestion, stem: str, rules: AnyRules, balancing: dict[str, Any]) -> RuleSet:
    earlier = RuleSet.objects.filter(suggestion=kind).order_by("pk")
    if same := next((one for one in earlier if (one.rules, one.balancing) == (rules, balancing)), None):
        return same
    draft = earlier.filter(frozen=False).first() or RuleSet(suggestion=kind)
    if draft.pk:
        Advice.objects.filter(rule_set=draft).delete()  # It spoke of the values that the draft had.
    action = "Renewed a suggested rule set" if draft.pk else "Made a rule set"
    draft.name = draft.name if draft.name.startswith(stem) else free_name(stem)
    draft.model, draft.rating, draft.balancing = model_of(rules).key, rules._asdict(), balancing
    draft.save()
    audit(Actor.automatic(), action, draft, "From this site's history")
    return draft
