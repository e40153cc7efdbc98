from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from matchmaking.models import ApiKey, ReceivedResult
from matchmaking.servers.api_keys import admit_call
from tests.support.game_server import GameServer, result_body
from tests.support.history import command
from tests.support.threads import together


@pytest.fixture
def clock(monkeypatch):
    stopped = SimpleNamespace(now=timezone.now())
    monkeypatch.setattr(timezone, "now", lambda: stopped.now)
    return stopped


@pytest.fixture
def three_then_one_in_ten_seconds(settings, clock):
    settings.API_BURST, settings.API_CALLS_PER_MINUTE = 3, 6


def statuses(server, calls):
    return [server.post("players", {"players": []}).status_code for _ in range(calls)]


def test_a_refused_result_is_taken_after_the_wait_that_it_was_given(
    server, clock, three_then_one_in_ten_seconds
):
    assert statuses(server, 3) == [200] * 3
    refused = server.post("results", result_body("m", "a", "b"))
    assert (refused.status_code, "rate limit" in refused.json()["detail"]) == (429, True)
    assert not ReceivedResult.objects.exists()

    clock.now += timedelta(seconds=9)
    assert statuses(server, 5) == [429] * 5  # and they add nothing to the wait
    assert refused["Retry-After"] == "10"
    clock.now += timedelta(seconds=1)
    assert server.result("m", "a", "b") == ("accepted", "m")
    assert statuses(server, 1) == [429]


def test_a_long_rest_earns_one_burst_and_no_more(server, clock, three_then_one_in_ten_seconds):
    statuses(server, 3)
    clock.now += timedelta(days=1)
    assert statuses(server, 4) == [200, 200, 200, 429]


@pytest.mark.parametrize("used", [1, 3])
def test_setting_the_clock_back_leaves_the_allowance_as_it_was(
    server, clock, three_then_one_in_ten_seconds, used
):
    statuses(server, used)
    clock.now -= timedelta(hours=1)
    assert statuses(server, 4 - used) == [200] * (3 - used) + [429]
    clock.now += timedelta(seconds=10)
    assert statuses(server, 2) == [200, 429]


def test_machines_whose_clocks_differ_a_little_earn_a_key_nothing(
    server, clock, three_then_one_in_ten_seconds
):
    answers = []
    for seconds in [8, -8] * 5:
        clock.now += timedelta(seconds=seconds)
        answers += statuses(server, 1)
    assert answers.count(200) == 3


def test_each_key_has_its_own_allowance(server, three_then_one_in_ten_seconds):
    statuses(server, 4)
    assert statuses(GameServer(command("create_api_key", "EU 2")[0].strip()), 3) == [200] * 3


def test_connections_share_the_allowance_exactly(transactional_db, server, three_then_one_in_ten_seconds):
    answers = together(*[lambda: statuses(server, 2)] * 4)
    assert sorted(status for pair in answers for status in pair) == [200] * 3 + [429] * 5


def test_counting_a_call_takes_one_query(server, django_assert_num_queries):
    key = ApiKey.objects.get()
    with django_assert_num_queries(1):
        admit_call(key)
