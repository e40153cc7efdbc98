from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Max, Q, QuerySet

# No index finds the middle of an id, and reading a million ids takes too long for a page.
SEARCHED_WITHIN = 50_000
FEW_FOUND = 2000


def with_id_like(rows: QuerySet[Any], text: str, *fields: str) -> QuerySet[Any]:
    """Ids that start with the text and, among the newest rows, ids that hold it in any letter case."""
    everything = rows.model.objects.values_list("pk", flat=True)
    newest = everything.aggregate(key=Max("pk", default=0))["key"]
    holds = reduce(or_, (Q(**{f"{field}__icontains": text}) for field in fields))
    # A range, because SQLite's LIKE uses no index.
    starting = [everything.filter(**{f"{field}__range": (text, f"{text}\U0010ffff")}) for field in fields]
    recent = everything.filter(holds, pk__gt=newest - SEARCHED_WITHIN)
    keys = list(recent.union(*starting, all=True)[: FEW_FOUND + 1])
    # Where many fit, a page is filled long before every id has been read.
    return rows.filter(Q(pk__in=keys) if len(keys) <= FEW_FOUND else holds)
