"""What the inbox says counts is exactly what is rated, whatever is done in whatever order."""

import re
from contextlib import ExitStack, suppress

import pytest
from django.core.management import CommandError
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from pytest import approx

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import unobserved
from matchmaking.corrections import deciding
from matchmaking.inbox import actions
from matchmaking.inbox.recovery import recover_results
from matchmaking.inbox.verifying import verify_everything as verify
from matchmaking.models import Lobby, ReceivedResult
from matchmaking.results.intake import receive_result
from matchmaking.results.reading import read_result
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import Correction, Match, MatchRating
from tests.support.game_server import result_body
from tests.support.history import HEADER, MINUTE, command, game, import_matches, ratings, roster
from tests.support.pages import text_of
from tests.support.rollback import rolled_back

ADMIN = Actor.on_command_line()
COUNTING = ["accepted", "refiled", "filed"]
IDS = ["x-1", "x-2", "roster", "typo"]
# Winners, losers and the minute: two that contradict each other, a rematch, and strangers.
GAMES = [("a", "b", 15), ("b", "a", 15), ("a", "b", 40), ("c", "d", 15)]
A_WON, B_WON = approx({"a": 1078.80, "b": 921.20}, abs=0.005), approx({"a": 921.20, "b": 1078.80}, abs=0.005)


def act(admin, action, result, target=""):
    sent = {"action": f"{action}:{result.pk}", f"target-{result.pk}": target, "target": target}
    return text_of(admin.post("/inbox/act/", sent, follow=True))


def statuses():
    return list(ReceivedResult.objects.order_by("pk").values_list("status", flat=True))


def what_is_stored():
    counting = ReceivedResult.objects.filter(status__in=COUNTING).exclude(server=None)
    return (
        set(Match.objects.values_list("external_id", "fingerprint", "winner")),
        set(counting.values_list("pk", "status", "filed_under")),
    )


class Inbox(RuleBasedStateMachine):
    server = None

    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.cleanup.enter_context(rolled_back())

    def teardown(self):
        with self.cleanup:
            verify(unobserved)

    def one_of(self, number, *statuses):
        keys = list(ReceivedResult.objects.filter(status__in=statuses).order_by("pk").values_list("pk"))
        return keys[number % len(keys)][0] if keys else 0

    @initialize(
        first=st.lists(st.tuples(st.sampled_from(IDS), st.sampled_from(GAMES)), min_size=4, max_size=6)
    )
    def fill(self, first):
        for match_id, played in first:
            self.send(match_id, played)

    @rule(match_id=st.sampled_from(IDS), played=st.sampled_from(GAMES))
    def send(self, match_id, played):
        receive_result(self.server, read_result(result_body(match_id, *played), timezone.now()), "")
        rate_waiting_changes()

    @rule(which=st.integers(0, 3), home=st.sampled_from([None, *IDS]), regret=st.booleans())
    def file(self, which, home, regret):
        key, before = self.one_of(which, "held"), what_is_stored()
        try:
            actions.file_results(ADMIN, {key: f"under:{home}" if home else "new"})
        except Refusal:
            assert what_is_stored() == before
            return
        filed = ReceivedResult.objects.get(pk=key)
        is_voided = Match.objects.get(external_id=filed.filed_under).voided
        if regret and not is_voided:
            if replaced := ReceivedResult.objects.filter(status="held").exclude(counted_as="").first():
                actions.discard_results(ADMIN, [replaced.pk])
            actions.undo_results(ADMIN, [key])
            assert what_is_stored() == before or self.is_filed_twice

    @rule(which=st.integers(0, 3), home=st.sampled_from(IDS), regret=st.booleans())
    def move(self, which, home, regret):
        key, before = self.one_of(which, "accepted"), what_is_stored()
        with suppress(Refusal):
            actions.move_result(ADMIN, key, f"under:{home}")
            if regret:
                actions.undo_results(ADMIN, [key])
                assert what_is_stored() == before

    @rule(which=st.integers(0, 3))
    def discard(self, which):
        with suppress(Refusal):
            actions.discard_results(ADMIN, [self.one_of(which, "held")])

    @rule(which=st.integers(0, 3))
    def undo(self, which):
        with suppress(Refusal):
            actions.undo_results(ADMIN, [self.one_of(which, "refiled", "filed", "discarded")])

    @rule(match_id=st.sampled_from(IDS))
    def void_or_restore(self, match_id):
        with suppress(Refusal):
            if void := Correction.objects.in_force("void").filter(match_id=match_id).first():
                deciding.refresh_preview(void)
                deciding.undo(ADMIN, void, None, "A test")
            else:
                void = deciding.propose(ADMIN, Correction(kind="void", match_id=match_id, reason="A test"))
                deciding.apply(ADMIN, void, None)

    @rule()
    def recover(self):
        recover_results(unobserved, preview=False)

    @property
    def is_filed_twice(self):
        games = list(Match.objects.filter(has_result=True).values_list("fingerprint", flat=True))
        return len(set(games)) < len(games) or ReceivedResult.objects.filter(hold="repeat").exists()

    @invariant()
    def what_counts_is_what_is_rated(self):
        voided = set(Match.objects.filter(voided=True).values_list("external_id", flat=True))
        said = [
            (result.filed_under, result.fingerprint)
            for result in ReceivedResult.objects.filter(status__in=COUNTING)
            if result.report.has_result and result.filed_under not in voided
        ]
        rated = MatchRating.objects.filter(unrated="").values_list("match__external_id", "match__fingerprint")
        assert sorted(said) == sorted(rated)

    @invariant()
    def the_roster_is_never_lost(self):
        assert Match.objects.filter(external_id="roster").exists()


def test_any_order_of_actions_keeps_the_inbox_and_the_ratings_in_step(server):
    server.lobby("x-1", "a", "b")
    server.lobby("x-2", "a", "b", minute=25)
    import_matches(HEADER + roster("roster", "c", "d", 15 * MINUTE))
    Inbox.server = Lobby.objects.first().server
    run_state_machine_as_test(
        Inbox,
        settings=settings(max_examples=10, stateful_step_count=20),
    )


@pytest.fixture
def contradicted(server):
    server.result("x-1", "a", "b")
    server.result("x-1", "b", "a")
    return ReceivedResult.objects.order_by("pk")


def test_undoing_a_filing_brings_back_what_it_replaced_even_if_that_was_discarded(contradicted, admin):
    first, second = contradicted
    act(admin, "file", second, "under:x-1")
    act(admin, "discard", first)
    assert ratings() == B_WON
    act(admin, "undo", second)
    assert (statuses(), ratings()) == (["accepted", "held"], A_WON)

    for action, target in (("file", "under:x-1"), ("undo", ""), ("file", "new")):
        assert "nothing was" in act(admin, action, first, target)
    assert (statuses(), ratings()) == (["accepted", "held"], A_WON)


def test_a_match_from_a_file_that_is_replaced_is_held_and_comes_back(server, admin):
    file = HEADER + game("x-1", "a", "b", 15 * MINUTE)
    import_matches(file)
    server.result("x-1", "b", "a")
    sent = ReceivedResult.objects.get()
    act(admin, "file", sent, "under:x-1")
    assert (statuses(), ratings()) == (["filed", "held"], B_WON)
    assert "0 new, 1 already stored" in import_matches(file)
    act(admin, "undo", sent)
    assert (statuses(), ratings()) == (["held", "accepted"], A_WON)


@pytest.mark.parametrize(("wrong", "status"), [(0, "discarded"), (0, "held"), (1, "filed")])
def test_verify_finds_a_status_that_the_matches_contradict_and_recovery_repairs_it(
    contradicted, wrong, status
):
    result = contradicted[wrong]
    contradicted.filter(pk=result.pk).update(status=status, filed_under="x-1" if wrong else "")
    with pytest.raises(CommandError, match=f"{result} is {status}.* the match x-1 contradicts"):
        command("verify")
    command("recover_results")
    assert (statuses(), ratings()) == (["accepted", "held"], A_WON)
    assert "are right" in command("verify")[1]


def test_a_result_under_a_mistyped_id_moves_to_its_lobby_with_its_case_and_back(server, admin):
    server.lobby("eu-17", "a", "b")
    server.lobby("other", "y", "z")
    server.result("eu-71", "a", "b")
    result = ReceivedResult.objects.get()
    case = admin.post(f"/cases/new/{Match.objects.get().pk}/", {"category": "other", "text": "x"}).url
    for page in (result, Lobby.objects.get(external_id="eu-17")):
        assert "Move it to eu-17" in text_of(admin.get(page.get_absolute_url()))
    assert "does not fit other" in act(admin, "move", result, "under:other")

    act(admin, "move", result, "under:eu-17")
    assert (Match.objects.get().external_id, ratings()["a"]) == ("eu-17", approx(1078.80, abs=0.005))
    assert admin.get(case).context["match"].external_id == "eu-17"
    assert server.result("eu-71", "a", "b") == ("duplicate", "eu-17")

    act(admin, "undo", result)
    assert (statuses(), admin.get(case).context["match"].external_id) == (["accepted"], "eu-71")


def test_a_case_follows_a_refiled_game_even_to_an_id_that_has_a_case(server, admin):
    import_matches(HEADER + roster("home", "a", "b"))
    admin.post(f"/cases/new/{Match.objects.get().pk}/", {"category": "other", "text": "No result"})
    server.lobby("wrong", "y", "z")
    server.lobby("first", "a", "b", minute=5)
    server.result("wrong", "a", "b")
    result = ReceivedResult.objects.get()
    act(admin, "file", result, "under:first")
    match = Match.objects.get(external_id="first")
    case = admin.post(f"/cases/new/{match.pk}/", {"category": "other", "text": "x"}).url

    act(admin, "undo", result)
    act(admin, "file", result, "under:home")
    assert admin.get(case).context["match"].external_id == "home"


def test_a_filing_is_refused_if_its_match_has_been_given_another_result_since_the_page_was_opened(
    server, admin
):
    server.lobby("x-1", "a", "b")
    server.call("lobbies/x-1/cancel", {})
    server.result("x-1", "a", "b")
    server.result("x-1", "b", "a")
    first, second = ReceivedResult.objects.order_by("pk")

    def form_of(result):
        page = admin.get(result.get_absolute_url()).content.decode()
        hidden = dict(re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page))
        return hidden | {"action": f"file:{result.pk}", f"target-{result.pk}": "under:x-1"}

    stale = form_of(first)
    admin.post("/inbox/act/", form_of(second))
    answer = text_of(admin.post("/inbox/act/", stale, follow=True))
    assert "x-1 has been given another result since you opened this" in answer
    assert ratings() == B_WON
    admin.post("/inbox/act/", form_of(first))
    assert ratings() == A_WON


def test_undoing_a_discard_gives_back_the_reason_for_holding_it(contradicted, admin):
    _, second = contradicted
    act(admin, "discard", second)
    assert "Its match has a different result" in act(admin, "undo", second)
