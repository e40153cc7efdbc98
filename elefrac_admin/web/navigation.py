"""The side menu. A feature joins it by listing `LINKS` in its `urls` module."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from elefrac_admin import VERSION
from elefrac_admin.features import modules_called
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
    return sorted(link for urls in modules_called("urls") for link in getattr(urls, "LINKS", []))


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
