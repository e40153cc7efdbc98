"""The one writer's lock, and the life of a generation."""

from contextlib import AbstractContextManager
from typing import Any

from django.apps import apps

from elefrac_admin.db.bulk import delete_gradually
from elefrac_admin.db.locks import write_lock
from ratings.core.rules import PUBLISHED
from ratings.models import Generation, RuleSet
from ratings.models.derived import DerivedRow


def ratings_lock() -> AbstractContextManager[None]:
    """The transaction for any change to facts or to live ratings."""
    return write_lock("ratings")


def ensure_live_generation() -> None:
    with ratings_lock():
        if not Generation.objects.filter(state=Generation.State.LIVE).exists():
            published, _ = RuleSet.objects.get_or_create(
                name="published", defaults={"rating": PUBLISHED._asdict()}
            )
            Generation.objects.create(rule_set=published, state=Generation.State.LIVE)


def models_based_on(base: type) -> list[Any]:
    """Other apps' derived tables too."""
    return [model for model in apps.get_models() if issubclass(model, base)]


def make_live(generation: Generation) -> None:
    Generation.objects.filter(state=Generation.State.LIVE).update(state=Generation.State.RETIRED)
    Generation.objects.filter(pk=generation.pk).update(state=Generation.State.LIVE)


def discard_all_but_live() -> None:
    """Only for the holder of the rebuild lock, who knows that no other generation is being built."""
    with ratings_lock():
        Generation.objects.filter(state=Generation.State.BUILDING).update(state=Generation.State.RETIRED)
    for retired in Generation.objects.filter(state=Generation.State.RETIRED):
        for model in models_based_on(DerivedRow):
            delete_gradually(model.objects.filter(generation=retired))
        retired.delete()
