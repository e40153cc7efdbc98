"""A feature joins the site by being in `settings.FEATURES`, and having modules with certain names."""

from importlib import import_module
from types import ModuleType

from django.conf import settings
from django.utils.module_loading import module_has_submodule


def modules_called(name: str) -> list[ModuleType]:
    """Imports this module of every feature that has one, from the lowest feature to the highest."""
    features = [
        feature for feature in settings.FEATURES if module_has_submodule(import_module(feature), name)
    ]
    return [import_module(f"{feature}.{name}") for feature in features]
