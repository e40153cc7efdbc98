"""Whatever happens in a night, nobody is booked twice, no game is rated twice, and all views of one agree.

The test keeps its own record of each game, from the moves that were taken.
"""

import os
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from random import Random

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.ticks import tick
from matchmaking.models import Lobby, LobbyChange, Pickup, SignUp, Trustee
from matchmaking.queues.editing import add_queue
from ratings.models import Correction, Match, Player
from tests.support.corrections import correct, decide, propose
from tests.support.game_server import GameServer, result_body
from tests.support.games import shown_on, teams_in
from tests.support.history import command, import_players, work_off_jobs
from tests.support.threads import together

EXAMPLES = int(os.environ.get("ELEFRAC_TEST_EXAMPLES", 12))
PLAYERS, QUEUES = "abcdefghi", {"duel": 1, "pairs": 2}
players, queues, any_of = st.sampled_from(PLAYERS), st.sampled_from(list(QUEUES)), st.integers(0, 99)


def open_the_queues():
    import_players("player_id,tier\n" + "".join(map("{},{}\n".format, PLAYERS, "SABCDEF  ")))
    Trustee.objects.create(player=Player.objects.get(external_id="a"))
    actor = Actor.on_command_line()
    add_queue(actor, "duel", side_size=1, maps=["Hollow", "Ridge", "Spire"])
    add_queue(actor, "pairs", side_size=2, split="tier_draft")
    return GameServer(command("create_api_key", "Bot")[0].strip())


def bookings():
    """Counts each person's games and sign-ups from the stored rows. Any number of sign-ups count as one."""
    over = Match.objects.values("external_id")
    live = Lobby.objects.filter(cancelled=False, formed_at__gt=timezone.now() - timedelta(hours=2))
    seats = Player.objects.filter(parties__lobby__in=live.exclude(external_id__in=over))
    waiting = SignUp.objects.filter(pickup__state="open").values_list("player", flat=True)
    return Counter([*seats.values_list("pk", flat=True), *set(waiting)])


@dataclass
class Expected:
    sides: list[set[str]]
    formed_at: datetime
    state: str = "open"
    winner: int | None = None
    attempts: int = 0


class Night(RuleBasedStateMachine):
    def __init__(self, admin, server, clock, seen):
        super().__init__()
        self.admin, self.server, self.clock, self.seen = admin, server, clock, seen
        self.games, self.sent, self.request_ids, self.kept, self.touched = {}, [], count(), {}, set()
        self.undo_all = transaction.atomic()
        self.undo_all.__enter__()

    def teardown(self):
        try:
            self.touched = set(self.games)
            self.every_view_of_a_game_agrees()
            work_off_jobs()
            command("verify")
        finally:
            transaction.set_rollback(True)
            self.undo_all.__exit__(None, None, None)

    def call(self, path, body):
        body = body | {"request_id": next(self.request_ids)}
        answer = self.server.post(path, body)
        assert answer.status_code in (200, 403, 409), answer.content
        if answer.status_code == 200:
            self.sent.append((path, body, answer.json()))
        return answer.json() if answer.status_code == 200 else None

    def pick(self, number):
        """Open games come up more often than the others."""
        candidates = [*self.games, *(id_ for id_, game in self.games.items() if game.state == "open")]
        match_id = candidates[-1 - number % len(candidates)]
        self.touched.add(match_id)
        return match_id, self.games[match_id]

    def people(self, sides):
        return [{self.kept.get(who, who) for who in side} for side in sides]

    @initialize(first=st.permutations(PLAYERS))
    def some_are_there_already(self, first):
        self.sign_up(first[:4], "pairs")
        self.sign_up(first[4:5], "duel")
        self.sign_up(first[4:7], "pairs")

    @rule(who=st.lists(players, min_size=1, max_size=4), queue=queues)
    def sign_up(self, who, queue):
        for player in who:
            answer = self.call("pickups/add", {"queue": queue, "player_id": player})
            self.seen["ready check"] += bool(answer and "ready_check" in answer)

    @rule(verb=st.sampled_from(["remove", "roll", "ready"]), who=players, queue=queues)
    def act_in_a_queue(self, verb, who, queue):
        self.call(f"pickups/{verb}", {"queue": queue, "player_id": who})

    @rule(queue=queues)
    def answer_the_check(self, queue):
        for player in (
            self.server.call("pickups/status", {"queue": queue}).get("ready_check", {}).get("asked", [])
        ):
            assert self.call("pickups/ready", {"queue": queue, "player_id": player["player_id"]})

    @rule(minutes=st.sampled_from([2, 4, 11, 11, 125]), ticks=st.booleans())
    def time_passes(self, minutes, ticks):
        self.clock.move(minutes=minutes)
        if ticks:
            tick()

    @rule(number=any_of, place=any_of, coming=players)
    def substitute(self, number, place, coming):
        match_id, game = self.pick(number)
        present = sorted(set().union(*self.people(game.sides)))
        going = present[place % len(present)]
        if self.call(f"lobbies/{match_id}/substitute", {"out": going, "in": coming}) and game.state == "open":
            game.sides = [
                {coming if who == going else who for who in side} for side in self.people(game.sides)
            ]
            self.seen["substitution"] += 1

    @rule(number=any_of, by_its_pickup=st.booleans())
    def reroll(self, number, by_its_pickup):
        match_id, game = self.pick(number)
        game.attempts += 1
        if by_its_pickup:
            pickup = Pickup.objects.get(lobby__external_id=match_id)
            answer = self.call("pickups/reroll", {"pickup_id": pickup.pk, "player_id": "a"})
        else:
            answer = self.call(f"lobbies/{match_id}/reroll", {"attempt": game.attempts})
        assert bool(answer) == (game.state == "open")
        if answer:
            before, game.sides = self.people(game.sides), teams_in(answer.get("draft") or answer)
            assert set().union(*game.sides) == set().union(*before)
            assert (game.sides in (before, before[::-1])) == ("reason" in answer)
            self.seen["reroll"] += 1

    @rule(number=any_of)
    def cancel(self, number):
        match_id, game = self.pick(number)
        assert bool(self.call(f"lobbies/{match_id}/cancel", {})) == (game.state in ("open", "cancelled"))
        game.state = "cancelled" if game.state == "open" else game.state

    @rule(
        number=any_of, winner=st.sampled_from([1, 2]), way=st.sampled_from(["call", "tap", "alike", "turned"])
    )
    def report(self, number, winner, way):
        match_id, game = self.pick(number)
        if game.state != "open" and way in ("alike", "turned") and self.has_other_open_games(match_id):
            return  # Such a scoreboard could rightly be refiled.
        if way == "call":
            self.call(f"lobbies/{match_id}/result", {"winner": winner})
        elif way == "tap":
            address = f"/play/{Lobby.objects.get(external_id=match_id).pk}/act/"
            asked = self.admin.post(address, {"winner": winner})
            if confirmation := asked.status_code == 200 and getattr(
                asked.context["form"], "confirmation", None
            ):
                self.admin.post(address, {"winner": winner, "answered": confirmation.keys})
        else:
            sides, results = [" ".join(side) for side in game.sides], ["loss", "loss"]
            results[winner - 1] = "win"
            step = -1 if way == "turned" else 1
            body = result_body(match_id, *sides[::step], results=results[::step])
            self.call("results", body | {"played_at": timezone.now().isoformat()})
        if game.state == "open":
            game.state, game.winner = "finished", winner
            self.seen[way] += 1

    def has_other_open_games(self, match_id):
        return any(game.state == "open" for id_, game in self.games.items() if id_ != match_id)

    @precondition(lambda self: any(game.state == "finished" for game in self.games.values()))
    @rule(number=any_of)
    def void(self, number):
        finished = [id_ for id_, game in self.games.items() if game.state == "finished"]
        match_id = finished[number % len(finished)]
        correct(self.admin, "void", match_id)
        self.games[match_id].state, self.games[match_id].winner = "voided", None
        self.touched.add(match_id)
        self.seen["void"] += 1

    @precondition(lambda self: not self.kept)
    @rule(keep=players, drop=st.sampled_from(PLAYERS[1:]))
    def merge(self, keep, drop):
        """Two people who share a game are two people."""
        if keep == drop or any({keep, drop} <= set().union(*game.sides) for game in self.games.values()):
            return
        assert propose(self.admin, "merge", keep, dropped=drop).status_code == 302
        decide(self.admin, Correction.objects.latest("pk"), "apply")
        self.kept[drop] = keep
        self.touched |= set(self.games)
        self.seen["merge"] += 1

    @rule(number=any_of)
    def retry_late(self, number):
        path, body, first = self.sent[number % len(self.sent)]
        before = LobbyChange.objects.count(), list(SignUp.objects.values()), Match.objects.count()
        assert self.server.call(path, body) == first
        assert (LobbyChange.objects.count(), list(SignUp.objects.values()), Match.objects.count()) == before
        self.seen["retry"] += 1

    @invariant()
    def every_view_of_a_game_agrees(self):
        for lobby in Lobby.objects.exclude(external_id__in=self.games).order_by("pk"):
            sides = teams_in(self.server.get(f"lobbies/{lobby}").json())
            assert list(map(len, sides)) == [QUEUES[lobby.pickup.queue.name]] * 2
            self.games[lobby.external_id] = Expected(sides, lobby.formed_at)
        for lobby in Lobby.objects.filter(external_id__in=self.touched):
            game = self.games[lobby.external_id]
            expected = (self.people(game.sides), game.winner)
            read = self.server.get(f"lobbies/{lobby}").json()
            assert (teams_in(read), read.get("winner")) == expected
            assert ("voided" if read.get("voided") else read["state"]) == game.state
            for page in (f"/play/{lobby.pk}/", lobby.pickup.get_absolute_url()):
                assert shown_on(self.admin.get(page)) == expected
            if lobby.pickup == lobby.pickup.queue.pickups.latest("pk"):
                status = self.server.call("pickups/status", {"queue": lobby.pickup.queue.name})
                assert status["state"] == ("cleared" if game.state == "cancelled" else "rolled")
                assert (
                    game.state == "cancelled" or (teams_in(status["draft"]), status.get("winner")) == expected
                )
        self.touched = set()

    @invariant()
    def nobody_is_booked_twice(self):
        assert set(bookings().values()) <= {1}

    @invariant()
    def each_game_is_rated_once_and_for_its_winners(self):
        rated = Match.objects.filter(voided=False).prefetch_related("participants__player")
        found = {
            match.external_id: {
                line.player.external_id for line in match.participants.all() if line.result == "win"
            }
            for match in rated
        }
        won = {id_: game for id_, game in self.games.items() if game.state == "finished"}
        assert found == {id_: self.people(game.sides)[game.winner - 1] for id_, game in won.items()}


@pytest.mark.longest
def test_any_night(admin, clock):
    seen = Counter()
    night = partial(Night, admin, open_the_queues(), clock, seen)
    # Shrinking a night takes many minutes, and the steps that are printed say enough.
    effort = settings(max_examples=EXAMPLES, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(night, settings=effort)
    assert len(+seen) > 4


def test_a_night_with_every_kind_of_step(admin, clock):
    """Which steps Hypothesis draws changes with the source code, so this night has them all."""
    seen = Counter()
    night = Night(admin, open_the_queues(), clock, seen)
    steps = [("sign_up", "a", "duel"), ("time_passes", 11, True), ("sign_up", "b", "duel")]
    steps += [("answer_the_check", "duel"), ("report", 0, 1, "call")]
    for way in ("tap", "alike", "turned"):
        steps += [("sign_up", "abcd", "pairs"), ("reroll", 0, way == "tap"), ("substitute", 0, 0, "e")]
        steps += [("report", 0, 2, way), ("retry_late", 1), ("time_passes", 2, True)]
    try:
        for step, *arguments in [*steps, ("void", 1), ("merge", "i", "e")]:
            getattr(night, step)(*arguments)
            night.every_view_of_a_game_agrees()
            night.nobody_is_booked_twice()
            night.each_game_is_rated_once_and_for_its_winners()
    finally:
        night.teardown()
    ways = {"call", "tap", "alike", "turned"}
    assert set(+seen) == {"ready check", "substitution", "reroll", "void", "merge", "retry", *ways}


def test_a_night_of_callers_who_race(transactional_db, clock):
    server, random = open_the_queues(), Random(3)

    def any_call():
        games = list(Lobby.objects.order_by("-pk").values_list("external_id", flat=True)[:2])
        who, other = random.sample(PLAYERS, 2)
        in_queue = {"queue": random.choice(list(QUEUES)), "player_id": who}
        calls = [("pickups/add", in_queue)] * 5 + [("pickups/ready", in_queue), ("pickups/remove", in_queue)]
        for match_id in games:
            inside = random.choice(server.get(f"lobbies/{match_id}").json()["team_1"])
            calls += [
                (f"lobbies/{match_id}/substitute", {"out": inside, "in": other}),
                (f"lobbies/{match_id}/reroll", {"attempt": random.randint(1, 99)}),
                (f"lobbies/{match_id}/result", {"winner": random.choice([1, 2])}),
            ]
        path, body = random.choice(calls)
        return partial(server.post, path, body | {"request_id": random.getrandbits(40)})

    for turn in range(200):
        # Who wins each race decides how many turns three games take.
        if turn >= 20 and Match.objects.count() > 2:
            break
        calls = [any_call() for _ in range(4)]
        _, twin, first, *others = together(tick, calls[0], *calls)
        assert {answer.status_code for answer in (twin, first, *others)} <= {200, 409}
        assert 409 in (twin.status_code, first.status_code) or twin.json() == first.json()
        assert set(bookings().values()) <= {1}
        clock.move(minutes=random.choice([1, 4, 11]))

    assert Match.objects.count() > 2
    for match in Match.objects.all():
        read = server.get(f"lobbies/{match}").json()
        lobby = Lobby.objects.get(external_id=match.external_id)
        sent_to_win = Player.objects.filter(parties__lobby=lobby, parties__team=read["winner"])
        assert set(sent_to_win) == {line.player for line in match.participants.filter(result="win")}
    work_off_jobs()
    command("verify")
