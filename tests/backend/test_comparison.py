import json
from random import Random

import pytest

from elefrac_admin.jobs.reporting import unobserved
from matchmaking.health.analysis import analyse
from ratings.models import MatchImport, Participant
from tests.support.backend import Formula
from tests.support.corrections import correct, undo
from tests.support.game_server import result_body
from tests.support.history import (
    HEADER,
    MINUTE,
    T0,
    command,
    game,
    import_matches,
    import_players,
    work_off_jobs,
)
from tests.support.lab import switch_to
from tests.support.pages import text_of
from tests.support.sources import withdraw

MINUTES_A_WEEK = 7 * 24 * 60
COLUMNS = "match_id,played_at,mode,player_id,team,result,exiles,rating_after\n"


def season(formula, names="abcdef"):
    """Simulates 24 games. The first ten are even and on one evening, and then a month passes."""
    chance, rows = Random(3), []
    for number in range(24):
        players = chance.sample(names, 4 if number < 10 or number % 2 else 5)
        minute = 20 * number + (4 * MINUTES_A_WEEK if number >= 10 else 0)
        exiles = {who: chance.randint(3, 9) for who in players} | ({players[0]: 60} if number == 6 else {})
        after = formula.rate(players[:2], players[2:], exiles, minute / MINUTES_A_WEEK)
        for place, who in enumerate(players):
            side = "1,win" if place < 2 else "2,loss"
            rows.append(
                f"g{number},{T0 + minute * MINUTE},dominion,{who},{side},{exiles[who]},{after[who]}\n"
            )
    return rows


def compared():
    return json.loads(command("compare_backend", "--json")[0])


def page(client, address="/health/backend/"):
    analyse(unobserved)
    return text_of(client.get(address))


def test_a_true_copy_of_the_formula_agrees_everywhere(staff):
    assert compared() == {"compared": 0, "agree": 0, "first": None}
    assert "No backend is being watched" in page(staff)
    rows = season(Formula())
    import_matches(COLUMNS + "".join(rows))
    assert compared() == {"compared": len(rows), "agree": len(rows), "first": None}
    assert f"agrees with us, within half a point, on the {len(rows)} ratings" in page(staff, "/health/")


@pytest.mark.parametrize(
    ("without", "named"),
    [
        ("bonus", "leave out the performance bonus"),
        ("weight", "leave out the weight for uneven sides"),
        ("cap", "no cap on the performance bonus"),
        ("growth", "RD grow with time away"),
        ("own rating", "expected score differs"),
        ("decimals", "round the ratings"),
    ],
)
def test_a_planted_difference_is_found_and_named(staff, without, named):
    planted, true = season(Formula(without)), season(Formula())
    import_matches(COLUMNS + "".join(planted))
    pairs = [(ours.split(","), theirs.split(",")) for ours, theirs in zip(true, planted, strict=True)]
    differing = [(ours, theirs) for ours, theirs in pairs if abs(float(ours[-1]) - float(theirs[-1])) > 0.5]

    found = compared()
    assert (found["compared"], found["agree"]) == (len(pairs), len(pairs) - len(differing))
    first = found["first"]
    assert first["match_id"] == differing[0][0][0]
    ours, theirs = next(pair for pair in differing if pair[0][3] == first["player_id"])
    assert (first["ours"], first["theirs"]) == pytest.approx((float(ours[-1]), float(theirs[-1])), abs=0.001)
    assert named in command("compare_backend")[0].splitlines()[1]
    assert named in page(staff).split("Where each difference began")[0]
    assert f"{float(theirs[-1]):.2f}" in page(staff).replace(",", "")


@pytest.mark.parametrize(
    ("kind", "subject", "fields"),
    [
        ("void", "g3", {}),
        ("edit", "g3", {"winner": 2}),
        ("adjust", "a", {"points": 30, "at": "2026-03-01T21:30"}),
        ("merge", "a", {"dropped": "smurf"}),
    ],
)
def test_our_own_correction_is_named_as_the_cause(admin, kind, subject, fields):
    formula = Formula()
    after = formula.rate(["smurf"], ["x"], {"smurf": 1, "x": 1}, 0)
    early = (T0 - MINUTE).isoformat()
    before = (
        f"s,{early},dominion,smurf,1,win,1,{after['smurf']}\ns,{early},dominion,x,2,loss,1,{after['x']}\n"
    )
    import_matches(COLUMNS + before + "".join(season(formula)))
    correction = correct(admin, kind, subject, **fields)
    assert (
        f"One of our own corrections is the cause. Your backend does not know of it. See {correction}"
        in page(admin)
    )
    undo(admin, correction)
    assert compared()["first"] is None


def first_cause():
    return command("compare_backend")[0].splitlines()[1]


def test_an_undone_import_and_other_rules_are_ours_too(db):
    rows = season(Formula())
    import_matches(COLUMNS + "".join(row for row in rows if not row.startswith("g7,")))
    import_matches(COLUMNS + "".join(row for row in rows if row.startswith("g7,")))
    switch_to("team_skill")
    assert "changed its rules" in first_cause()
    switch_to("published")
    withdraw(MatchImport.objects.latest("pk").pk)
    assert "our own corrections" in first_cause()


def test_so_is_a_void_from_before_the_first_rating_was_sent(admin):
    rows = season(Formula())
    import_matches(COLUMNS + "".join([row.rpartition(",")[0] + ",\n" for row in rows[:40]] + rows[40:]))
    assert compared()["first"] is None
    correct(admin, "void", "g3")
    assert "our own corrections" in first_cause()


def test_another_centre_is_named(db):
    import_matches(f"{COLUMNS}m,{T0},dominion,a,1,win,1,1578.8\nm,{T0},dominion,b,2,loss,1,1421.2\n")
    assert "another centre" in first_cause()


def test_another_start_is_not_blamed_on_a_term(db):
    formula = Formula()
    formula.players["a"] = (1130.0, 200.0, 0.06, None)
    import_matches(COLUMNS + "".join(season(formula)))
    assert "probably differed going in" in command("compare_backend")[0].splitlines()[1]


def test_a_backend_that_ignores_levels_is_told_so(db):
    import_players(
        "player_id,mage_rank,class_mastery,levels_at\n"
        + "".join(f"{who},30,10,2026-01-01\n" for who in "abc")
    )
    import_matches(COLUMNS + "".join(season(Formula())))
    assert "whatever their levels" in command("compare_backend")[0].splitlines()[1]


def test_it_is_outside_the_fingerprint_and_can_come_later(server):
    def send(*sent):
        body = result_body("m", "a", "b")
        for line, rating in zip(body["players"], sent, strict=True):
            line["rating_after"] = rating
        return server.call("results", body)

    assert send(None, "high")["warnings"][0].startswith("players.1.rating_after: dropped")
    assert send(1078.8, 921.2) == {"match_id": "m", "status": "duplicate"}
    assert send(1, 2)["warnings"] == ["rating_after: it differs from the stored one, which stays"]
    work_off_jobs()
    assert compared() == {"compared": 2, "agree": 2, "first": None}
    command("verify")


def test_ratings_that_an_import_filled_in_go_with_its_undo(db):
    plain = game("m", "a", "b")
    import_matches(HEADER + plain)
    import_matches(HEADER.replace("\n", ",rating_after\n") + plain.replace("\n", ",1000\n"))
    assert compared()["compared"] == 2
    withdraw(MatchImport.objects.latest("pk").pk)
    assert list(Participant.objects.values_list("rating_after", flat=True)) == [None, None]
