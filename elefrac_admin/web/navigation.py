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
    # This says whether the site has data for one of the other methods. Without it, the link is always wanted.
    is_used: Callable[[], bool] | None = None

    @property
    def url(self) -> str:
        return _address_of(self.route)


@cache
def _address_of(route: str) -> str:
    return reverse(route)


@cache
def _all_links() -> list[Link]:
    return sorted(link for urls in modules_called("urls") for link in getattr(urls, "LINKS", []))


def other_methods() -> list[Link]:
    return [link for link in _all_links() if link.section == Section.OTHER_METHODS]


def _is_in_menu(method: Link) -> bool:
    site = current_site()
    if method.route in site.hidden_methods:
        return False
    return method.is_used is None or method.route in site.shown_methods or method.is_used()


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
        "folded_menu": cache(lambda: list(filter(_is_in_menu, other_methods()))),
        # Lazy, because fragments such as a table's cells are rendered with this context too.
        "menu_current": cache(lambda: next(here, None)),
        "this_site": current_site,
        "version": VERSION,
        "is_demo": settings.DEMO,
    }
