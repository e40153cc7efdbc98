from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Max, Q, QuerySet

# No index finds the middle of an id, and reading a million ids takes too long for a page.
SEARCHED_WITHIN = 50_000


def with_id_like(rows: QuerySet[Any], text: str, *fields: str) -> QuerySet[Any]:
    """Ids that start with the text and, among the newest rows, ids that hold it in any letter case."""
    everything = rows.model.objects.values("pk")
    newest = everything.aggregate(key=Max("pk", default=0))["key"]
    holds = reduce(or_, (Q(**{f"{field}__icontains": text}) for field in fields))
    # A range, because SQLite's LIKE uses no index.
    starting = [everything.filter(**{f"{field}__range": (text, f"{text}\U0010ffff")}) for field in fields]
    recent = everything.filter(holds, pk__gt=newest - SEARCHED_WITHIN)
    return rows.filter(pk__in=recent.union(*starting, all=True))
