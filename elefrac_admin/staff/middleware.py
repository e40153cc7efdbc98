from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect

from elefrac_admin.staff import known_browsers
from elefrac_admin.staff.roles import Role

Handler = Callable[[HttpRequest], HttpResponseBase]


class StaffOnlyMiddleware(LoginRequiredMiddleware):
    """Looking takes staff and changing takes an admin, unless a view names other roles.

    A view's class does so with `role_to_view` and `role_to_change`, or opts out with Django's
    `login_not_required`. A view that says nothing is therefore closed.
    """

    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        if not getattr(view_func, "login_required", True):
            return None
        if not request.user.is_authenticated:
            to_login = self.handle_no_permission(request, view_func)
            # A page that polls would otherwise look for its own parts in the login page.
            if "HX-Request" in request.headers:
                return HttpResponseClientRedirect(to_login["Location"])
            return to_login

        view = getattr(view_func, "view_class", view_func)
        needed = getattr(view, "role_to_view", Role.STAFF)
        if request.method not in ("GET", "HEAD"):
            needed = max(needed, getattr(view, "role_to_change", Role.ADMIN))
        if request.user.role < needed:
            raise PermissionDenied(f"This takes the {needed.label.lower()} role.")
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        # Hidden numbers must not outlive a logout in a browser's or a proxy's cache.
        add_never_cache_headers(response)
        return response


def time_zone_middleware(get_response: Handler) -> Handler:
    def show_local_times(request: HttpRequest) -> HttpResponseBase:
        with timezone.override(getattr(request.user, "time_zone", "UTC")):
            return get_response(request)

    return show_local_times


def known_browser_middleware(get_response: Handler) -> Handler:
    def remember_the_browser(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if request.user.is_authenticated:
            known_browsers.remember(request, response, request.user)
        return response

    return remember_the_browser
