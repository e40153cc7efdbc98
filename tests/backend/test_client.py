"""The example client, with a site that is away."""

import signal
import threading
import time
from itertools import product
from random import Random
from statistics import fmean

import pytest

from tests.support.backend import EXAMPLE
from tests.support.sites import POSTGRESQL, Site, free_port, wait_for

split = EXAMPLE["split"]
GAMES = 500


class Client(EXAMPLE["Client"]):
    """It notes which lobbies' sides it made itself."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.made_here = set()

    def _keep_sides(self, lobby):
        self.made_here.add(lobby["match_id"])
        return super()._keep_sides(lobby)


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def parties_from(chance, players):
    parties, left = [], list(players)
    while left:
        size = chance.choice([1, 1, 1, 2, 3])
        parties.append(left[:size])
        del left[:size]
    return parties


def test_its_own_split_is_the_best_of_all_with_parties_whole():
    assert sorted(map(sorted, split([["a"], ["b"], ["c", "d"]], {}))) == [["a", "b"], ["c", "d"]]
    chance = Random(1)
    for size in [*range(4, 13)] * 4:
        rating = {f"p{n}": chance.gauss(1000, 100) for n in range(size)}
        parties = parties_from(chance, rating)

        def demerit(one, two, rating=rating):
            return abs(len(one) - len(two)), abs(fmean(map(rating.get, one)) - fmean(map(rating.get, two)))

        every = (
            [
                [who for party, side in zip(parties, sides, strict=True) if side == own for who in party]
                for own in (1, 2)
            ]
            for sides in product((1, 2), repeat=len(parties))
        )
        one, two = split(parties, rating)
        assert demerit(one, two) == pytest.approx(min(demerit(*sides) for sides in every if all(sides)))
        assert all(set(party) <= set(one) or set(party) <= set(two) for party in parties)
    assert list(map(len, split([[f"p{n}"] for n in range(500)], {}))) == [250, 250]


def test_every_change_works_with_no_site(tmp_path):
    client = Client(f"http://127.0.0.1:{free_port()}", "key", tmp_path)
    lobby = client.form_lobby("dominion", [["a", "b"], ["c"], ["d"], ["e"]])
    lobby = client.join(client.join(lobby, ["f"]), ["f"])
    assert (len(lobby["team_1"]), len(lobby["team_2"])) == (3, 3)
    seen = [lobby := client.substitute(lobby, "f", "g")]
    seen += [lobby := client.reroll(lobby, attempt) for attempt in (1, 2, 3)]
    assert {frozenset(one["team_1"]) for one in seen} == {frozenset("ab" + who) for who in "cdeg"}
    lobby = client.leave(lobby, ["g"])
    assert sorted(lobby["team_1"] + lobby["team_2"]) == list("abcde")
    assert client.cancel(lobby)["state"] == "cancelled"


@pytest.mark.longest
def test_no_game_is_lost_or_kept_waiting_while_the_site_is_killed(tmp_path):
    """The games are simulated. The site is killed three times, at any point in a call, and once it hangs."""
    chance, played, waits = Random(7), {}, []

    def timed(action, *arguments):
        started = time.monotonic()
        lobby = action(*arguments)
        waits.append(time.monotonic() - started)
        return lobby

    with Site(tmp_path / "site", distributed=bool(POSTGRESQL)) as site:
        key = site.run("create_api_key", "game", "--powers", "results,teams,ratings").stdout.strip()
        site.serve()
        client = Client(site.url, key, tmp_path / "outbox", ratings=tmp_path / "ratings")
        for number in range(GAMES):
            if number in (60, 200, 340):
                threading.Timer(chance.uniform(0, 0.05), site.server.kill).start()
            if number == 470:
                site.server.send_signal(signal.SIGSTOP)
            *present, late, substitute = chance.sample([f"p{n}" for n in range(40)], chance.randint(7, 10))
            lobby = timed(client.form_lobby, "dominion", parties_from(chance, present))
            if number in (130, 270, 410):
                site.restart()
            if number % 5 == 0:
                lobby = timed(client.join, lobby, [late])
            if number % 10 == 0:
                lobby = timed(client.substitute, lobby, present[0], substitute)
            if number == 470:
                site.server.send_signal(signal.SIGCONT)
            winner = chance.choice([1, 2])
            client.report(lobby, "dominion", winner)
            played[lobby["match_id"]] = (winner, set(lobby["team_1"]), set(lobby["team_2"]))
            if number % 25 == 0:
                client.refresh_ratings()

        wait_for(lambda: not client.send_waiting() and not any((tmp_path / "outbox").iterdir()))
        wait_for(lambda: not site.sql("SELECT 1 FROM ratings_stalemark"))
        stored = {
            id_: (winner, set(), set())
            for id_, winner in site.sql("SELECT external_id, winner FROM ratings_match")
        }
        for match_id, team, player in site.sql(
            "SELECT m.external_id, line.team, p.external_id FROM ratings_participant line "
            "JOIN ratings_match m ON m.id = line.match_id JOIN ratings_player p ON p.id = line.player_id"
        ):
            stored[match_id][team].add(player)
        assert stored == played
        assert site.sql("SELECT count(*), count(DISTINCT match_id) FROM ratings_ratinghistory") == [
            (GAMES, GAMES)
        ]
        makers = {id_: "elsewhere" if id_ in client.made_here else "balancer" for id_ in played}
        assert dict(site.sql("SELECT external_id, maker FROM matchmaking_lobby")) == makers
        assert 150 < len(client.made_here) < 400
        assert not site.sql("SELECT 1 FROM matchmaking_matchwarning WHERE concern = 'not_as_proposed'")
        assert max(waits) < 1

        assert client.refresh_ratings()
        rows = [row.split(",") for row in site.run("export_ratings").stdout.splitlines()[1:]]
        assert client.ratings_in("dominion") == {row[0]: float(row[2]) for row in rows}
        site.run("verify")
