"""A prepared query gives what Django would, each time that it is called."""

import gc
import inspect
import pkgutil
import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone
from importlib import import_module
from types import FunctionType

import pytest
from django.db import connection
from django.utils.timezone import now

from elefrac_admin.db.prepared import prepared, prepared_count, prepared_exists
from matchmaking.models import Lobby
from ratings.models import Player

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
SAMPLES = {
    int: lambda n: n,
    str: lambda n: f"it's 100%s {n}",
    datetime: lambda n: NOON.astimezone(timezone(timedelta(hours=9))) + timedelta(days=n),
    Collection[int]: lambda n: set(range(1, n + 1)),
    Collection[str]: lambda n: [f'"{n}"', "Ёж"],
}


@prepared
def lobbies_since(moment: datetime):
    return Lobby.objects.filter(formed_at__gte=moment)


@prepared
def names_of(keys: Collection[int]):
    return Player.objects.filter(pk__among=keys).order_by("pk").values_list("name", flat=True)


def every_prepared_query():
    for package in ("elefrac_admin", "ratings", "matchmaking"):
        for found in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if not found.name.endswith(("__main__", "wsgi")):
                import_module(found.name)
    # Some have no name in any module.
    functions = (one for one in gc.get_objects() if type(one) is FunctionType)
    return [one for one in functions if one.__code__ is names_of.__code__ and one.__module__ != __name__]


def sent_by(query, first_sample):
    """Django leaves out some brackets around a plain value, and on PostgreSQL it gives a number a type."""
    kinds = [argument.annotation for argument in inspect.signature(query).parameters.values()]
    sent = []

    def listen(execute, sql, values, *rest):
        sent.append((re.sub(r"[()]", "", sql), list(values)))
        return execute(sql, values, *rest)

    with connection.execute_wrapper(listen):
        list(query(*(SAMPLES[kind](n) for n, kind in enumerate(kinds, first_sample))))
    return sent


def sends_what_django_would(query):
    return all(sent_by(query, n) == sent_by(query.__wrapped__, n) for n in (1, 7))


def test_each_one_sends_what_django_would(db):
    queries = every_prepared_query()
    assert len(queries) > 30
    assert [query.__qualname__ for query in queries if not sends_what_django_would(query)] == []


def test_that_check_finds_a_query_that_cannot_be_prepared(db):
    @prepared
    def reads_the_clock():
        return Lobby.objects.filter(formed_at__gte=now())

    @prepared
    def looks_at_its_argument(key: int):
        return Lobby.objects.all() if key == 7 else Lobby.objects.filter(pk=key)

    assert not sends_what_django_would(reads_the_clock)
    assert not sends_what_django_would(looks_at_its_argument)


def test_rows_are_read_afresh_and_have_their_types(db):
    assert lobbies_since(NOON) == []
    Lobby.objects.create(external_id="early", formed_at=NOON - timedelta(microseconds=1))
    Lobby.objects.create(external_id="due", formed_at=NOON, keep_apart=[[1, 2]])

    (lobby,) = lobbies_since(moment=NOON.astimezone(timezone(timedelta(hours=-5))))
    assert (lobby.external_id, lobby.formed_at, lobby.keep_apart) == ("due", NOON, [[1, 2]])
    assert lobby.cancelled is False
    lobby.map = "changed in memory"
    assert lobbies_since(NOON)[0].map == ""


def test_a_list_may_be_empty_or_longer_than_sqlite_allows(db):
    ann = Player.objects.create(external_id="a", name="Ann")
    assert names_of([]) == []
    assert names_of(range(ann.pk, ann.pk + 40_000)) == ["Ann"]


def test_counts_follow_the_rows(db):
    def called_off():
        return Lobby.objects.filter(cancelled=True).order_by("formed_at")

    count, exists = prepared_count(called_off), prepared_exists(called_off)
    Lobby.objects.create(external_id="open", formed_at=NOON)
    assert (count(), exists()) == (0, False)
    Lobby.objects.bulk_create(Lobby(external_id=id_, formed_at=NOON, cancelled=True) for id_ in "ab")
    assert (count(), exists()) == (2, True)


@pytest.mark.parametrize("value", [None, Lobby(pk=1)])
def test_a_value_that_would_quietly_match_nothing_is_refused(db, value):
    with pytest.raises(TypeError, match="takes keys, text, times and lists"):
        lobbies_since(value)


def test_threads_do_not_get_each_others_answers(transactional_db):
    players = [Player.objects.create(external_id=name, name=name) for name in "abcd"]

    def ask_often(player):
        try:
            return {name for _ in range(200) for name in names_of([player.pk])}
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask_often, players)) == [{"a"}, {"b"}, {"c"}, {"d"}]
