"""What uses an added mode, and so whether it goes with the import that added it."""

from django.apps import apps

from elefrac_admin.db.sorting import Caseless
from ratings.models import AddedMode, HasMode, IsLive, Match, MatchImport


def is_used(mode: AddedMode) -> bool:
    """An undone import's rows count, because it may be put back."""
    return any(model._base_manager.filter(mode=mode.key).exists() for model in _models_with_a_mode())


def pass_on_modes(undone: MatchImport) -> list[AddedMode]:
    """Returns the modes that go with an import that has just been undone. Hold `ratings_lock`.

    One that other imports' matches use now comes and goes with those.
    """
    its_own = AddedMode.objects.filter(imported_by=undone)
    for key in _keys_in_use(list(its_own.values_list("key", flat=True))):
        heirs = Match.objects.filter(mode=key).values_list("imported_by", flat=True)
        its_own.filter(key=key).update(imported_by=heirs.first())
    return list(its_own.order_by(Caseless("name")))


def bring_back_modes(put_back: MatchImport) -> None:
    """Its matches may use a mode that went with another import. Hold `ratings_lock`."""
    gone = AddedMode.objects.exclude(IsLive("imported_by"))
    gone.filter(key__among=_keys_in_use(list(gone.values_list("key", flat=True)))).update(
        imported_by=put_back
    )


def _keys_in_use(keys: list[str]) -> set[str]:
    used: set[str] = set()
    for model in _models_with_a_mode() if keys else ():
        rows = model._default_manager.filter(mode__among=keys)
        used.update(rows.order_by().values_list("mode", flat=True).distinct())
    return used


def _models_with_a_mode() -> list[type[HasMode]]:
    """Lobbies, waves, pickups and results belong to higher features, which this one cannot import."""
    return [model for model in apps.get_models() if issubclass(model, HasMode)]
