from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from elefrac_admin.db.disk import has_room
from elefrac_admin.web.outages import come_back_later


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    if not has_room():
        return come_back_later(_plain("disk full"))
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return come_back_later(_plain("unavailable"))
    return _plain("ok")


def _plain(text: str) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain")
