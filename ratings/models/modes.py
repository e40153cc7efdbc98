"""The modes that a community adds to the game's six."""

from django.db import models

from elefrac_admin.db.sorting import Caseless
from elefrac_admin.request_cache import once_a_request
from ratings.core.records import MAX_MODE_KEY, TEAM_MODES, Mode, has_sides
from ratings.models.imports import IsLive, imported_by_field

MODE_CHOICES = [(mode.value, mode.label) for mode in Mode]
_LABELS = dict(MODE_CHOICES)


class AddedMode(models.Model):
    """An added mode has two sides. Its key never changes, because matches and fingerprints hold it."""

    key = models.CharField(max_length=MAX_MODE_KEY, unique=True)
    name = models.CharField(max_length=100)
    is_balanced = models.BooleanField(default=True)
    is_rated = models.BooleanField(default=True)
    # Files and servers may still use these.
    past_names = models.JSONField(default=list)
    is_in_menus = models.BooleanField(default=True)
    # While that import is undone, the site does not have this mode.
    imported_by = imported_by_field()

    def __str__(self) -> str:
        return self.name

    @property
    def spellings(self) -> list[str]:
        return [*self.past_names, self.name, self.key]


@once_a_request
def _stored_modes() -> dict[str, AddedMode]:
    """An undone import's are here too, because one request may put it back and then rate its matches."""
    return {mode.key: mode for mode in AddedMode.objects.order_by(Caseless("name"))}


@once_a_request
def added_modes() -> dict[str, AddedMode]:
    return {
        mode.key: mode for mode in AddedMode.objects.filter(IsLive("imported_by")).order_by(Caseless("name"))
    }


def mode_label(key: str) -> str:
    if key in _LABELS or not key:
        return _LABELS.get(key, "")
    return str(_stored_modes().get(key, key))


def all_mode_choices() -> list[tuple[str, str]]:
    return [*MODE_CHOICES, *((key, mode.name) for key, mode in added_modes().items())]


def hidden_modes() -> set[str]:
    return {key for key, mode in added_modes().items() if not mode.is_in_menus}


def mode_choices() -> list[tuple[str, str]]:
    hidden = hidden_modes()
    return [choice for choice in all_mode_choices() if choice[0] not in hidden]


def team_mode_choices() -> list[tuple[str, str]]:
    """These include the hidden ones, which `ModeSelect` leaves out of a menu."""
    return [choice for choice in all_mode_choices() if has_sides(choice[0])]


def rated_modes() -> set[str]:
    return {*map(str, TEAM_MODES), *(key for key, mode in _stored_modes().items() if mode.is_rated)}


def is_balanced(key: str) -> bool:
    return key in TEAM_MODES if key in _LABELS else _stored_modes()[key].is_balanced


class HasMode(models.Model):
    mode = models.CharField(max_length=MAX_MODE_KEY)

    class Meta:
        abstract = True

    def get_mode_display(self) -> str:
        return mode_label(self.mode)
