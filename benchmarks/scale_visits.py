"""Times pages through Django's test client, on the site that the environment names, whatever its version.

It reads an address on each line, and prints the visit's milliseconds. Its argument is how many cases to open.
"""

import sys
import time
from typing import Any

import django

from elefrac_admin.cli import collect_garbage_rarely

collect_garbage_rarely()
django.setup()

from django.test import Client

from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from matchmaking.models import Case
from ratings.models import Match


def admins_browser() -> Client:
    user, _ = User.objects.get_or_create(username="benchmark")
    user.assign_role(Role.ADMIN)
    user.save()
    client = Client(SERVER_NAME="localhost")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def open_cases(count: int) -> None:
    """They are about matches from all through the history."""
    apart = Match.objects.count() // count
    for number in range(1, count + 1):
        match = Match.objects.get(pk=number * apart)
        Case.objects.get_or_create(pk=number, defaults={"category": "other", "match_id": match.external_id})


def milliseconds_for(client: Client, address: str) -> float:
    start = time.perf_counter()
    page: Any = client.get(address)
    page.getvalue()
    if page.status_code != 200:
        sys.exit(f"{address} answered {page.status_code}.")
    return 1000 * (time.perf_counter() - start)


def main(cases: int) -> None:
    open_cases(cases)
    client = admins_browser()
    for line in sys.stdin:
        print(milliseconds_for(client, line.strip()), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
