"""The side menu. An app joins it by listing `LINKS` in its own `navigation` module."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from django.apps import apps
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.module_loading import module_has_submodule

from elefrac_admin import VERSION
from elefrac_admin.models import current_site
from elefrac_admin.staff.roles import Role


class Section(IntEnum):
    BROWSE = 1
    MODERATE = 2
    MANAGE = 3
    # Folded away until one of its pages is open.
    OTHER_METHODS = 4


class Link(NamedTuple):
    section: Section
    position: int
    label: str
    route: str
    role: Role = Role.STAFF
    # This counts the work that waits on the page.
    waiting: Callable[[], int] | None = None

    @property
    def url(self) -> str:
        return reverse(self.route)


@cache
def _all_links() -> list[Link]:
    links: list[Link] = []
    for app in apps.get_app_configs():
        if module_has_submodule(app.module, "navigation"):
            links += getattr(import_module(f"{app.name}.navigation"), "LINKS", [])
    return sorted(links)


def other_methods() -> list[Link]:
    return [link for link in _all_links() if link.section == Section.OTHER_METHODS]


def site_context(request: HttpRequest) -> dict[str, Any]:
    role = getattr(getattr(request, "user", None), "role", Role.NONE)
    links = [link for link in _all_links() if role >= link.role]
    here = (
        link
        for link in links
        if request.path == link.url or (link.url != "/" and request.path.startswith(link.url))
    )
    return {
        "menu": [link for link in links if link.section != Section.OTHER_METHODS],
        "folded_menu": lambda: [
            link for link in other_methods() if link.route not in current_site().hidden_methods
        ],
        # Lazy, because fragments such as a table's cells are rendered with this context too.
        "menu_current": cache(lambda: next(here, None)),
        "this_site": current_site,
        "version": VERSION,
        "is_demo": settings.DEMO,
    }
