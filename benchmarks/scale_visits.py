"""Times pages through Django's test client, on the site that the environment names, whatever its version.

Its argument is a file of rounds from `scale_addresses.py`. It prints each visit's milliseconds as JSON.
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path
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


def main(warming_up: list[list[str]], *rounds: list[list[str]]) -> None:
    open_cases(1 + len(rounds))
    client, visits = admins_browser(), defaultdict(list)
    for _, address in warming_up:
        milliseconds_for(client, address)
    for pages in rounds:
        for page, address in pages:
            visits[page].append((milliseconds_for(client, address), address))
    print(json.dumps({"pages": visits}))


if __name__ == "__main__":
    main(*json.loads(Path(sys.argv[1]).read_text()))
