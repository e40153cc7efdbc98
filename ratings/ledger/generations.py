"""The one writer's lock, and the life of a generation."""

from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.db.models import Max
from django.utils import timezone

from elefrac_admin.db.bulk import delete_gradually
from elefrac_admin.db.locks import Busy, process_lock, write_lock
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.rules import PUBLISHED
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL, TEAM_SKILL_SCORES
from ratings.models import Generation, RuleSet
from ratings.models.derived import DerivedRow

# Held for the whole of a recalculation.
RATINGS_LOCK, REBUILD_LOCK = "ratings", "rebuild"

PRESETS: dict[str, tuple[AnyRules, dict[str, Any]]] = {
    "published": (PUBLISHED, {}),
    "queue_skill": (QUEUE_SKILL, {}),
    "team_skill": (TEAM_SKILL, {"even_chance": True}),
    "team_skill_scores": (TEAM_SKILL_SCORES, {"even_chance": True}),
}


def ratings_lock() -> AbstractContextManager[None]:
    """The transaction for any change to facts or to live ratings."""
    return write_lock(RATINGS_LOCK)


def ensure_live_generation() -> None:
    with ratings_lock():
        for name, (rules, balancing) in PRESETS.items():
            fields = {
                "model": model_of(rules).key,
                "rating": rules._asdict(),
                "balancing": balancing,
                "frozen": True,
            }
            RuleSet.objects.get_or_create(name=name, defaults=fields)
        if not Generation.objects.filter(state=Generation.State.LIVE).exists():
            make_live(Generation.objects.create(rule_set=RuleSet.objects.get(name="published")))


def current_basis() -> list[int]:
    """The basis changes whenever the live ratings or the facts do."""
    live = Generation.live()
    return [live.pk, live.revision]


def models_based_on(base: type) -> list[Any]:
    """Other apps' derived tables too."""
    return [model for model in apps.get_models() if issubclass(model, base)]


def make_live(generation: Generation) -> None:
    Generation.objects.filter(state=Generation.State.LIVE).update(state=Generation.State.RETIRED)
    Generation.objects.filter(pk=generation.pk).update(state=Generation.State.LIVE)
    # The order of these times is the way back, and the clock may have been set back since the last.
    now = timezone.now()
    latest = RuleSet.objects.aggregate(at=Max("went_live_at", default=now))["at"]
    went_live_at = max(now, latest + timedelta.resolution)
    RuleSet.objects.filter(pk=generation.rule_set_id).update(went_live_at=went_live_at, was_undone=False)


def discard_all_but_live() -> None:
    """Hold the rebuild lock, so that no other generation is being built."""
    with ratings_lock():
        Generation.objects.filter(state=Generation.State.BUILDING).update(state=Generation.State.RETIRED)
    for retired in Generation.objects.filter(state=Generation.State.RETIRED):
        for model in models_based_on(DerivedRow):
            delete_gradually(model.objects.filter(generation=retired))
        retired.delete()


def discard_abandoned_generations() -> None:
    """A killed or failed recalculation leaves a generation half built or half deleted."""
    if Generation.objects.exclude(state=Generation.State.LIVE).exists():
        with suppress(Busy), process_lock(REBUILD_LOCK, wait=False):
            discard_all_but_live()
