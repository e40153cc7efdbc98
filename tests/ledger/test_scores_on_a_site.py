"""Scores on a site that rates by them."""

from random import Random

import pytest
from pytest import approx

from ratings.models import Generation, Match, MatchRating, Player
from tests.support.corrections import correct, field_of, undo
from tests.support.game_server import body_of
from tests.support.history import (
    MINUTE,
    T0,
    as_file,
    command,
    derived_state,
    import_matches,
    ratings,
    simulated,
    work_off_jobs,
)
from tests.support.lab import switch_to
from tests.support.pages import listed, text_of
from tests.support.rollback import rolled_back

pytestmark = pytest.mark.django_db
TITLES = "match_id,played_at,mode,map,duration,player_id,team,result,team_score,score\n"


def scored(number, losers_score, played_on="Dustpool"):
    start = f"m{number},{T0 + number * MINUTE},dominion,{played_on},12:34"
    return f"{start},w{number},1,win,250,30\n{start},l{number},2,loss,{losers_score},10\n"


SEASON = (
    TITLES + "".join(scored(n, 150 + 5 * n) for n in range(12)) + scored(12, 12) + scored(13, 249, "Other")
)


@pytest.fixture
def season(db):
    switch_to("team_skill_scores")
    import_matches(SEASON)


def test_a_rout_counts_for_more_and_each_term_is_named(season, staff):
    assert ratings()["w12"] > ratings()["w11"] > ratings()["w13"]
    page = text_of(staff.get(Match.objects.get(external_id="m12").get_absolute_url()))
    assert [
        part
        for part in (
            "on Dustpool",
            "lasted 12:34",
            "250 – 12",
            "Score 30",
            "For the margin +",
            "For their own score +",
        )
        if part not in page
    ] == []
    assert "Margin" in text_of(staff.get(Player.objects.get(external_id="w12").get_absolute_url()))


def test_they_can_be_filtered_and_exported(season, staff):
    assert listed(staff.get("/matches/?min_margin=200"), str) == ["m12"]
    header, row = b"".join(staff.get("/matches/?map=other&export=csv")).decode().splitlines()
    assert header.endswith("team_1_score,team_2_score,map,duration")
    assert row.endswith("250.000000,249.000000,Other,754")


def test_a_case_says_how_one_sided_the_game_was(season, admin):
    address = f"/cases/new/{Match.objects.get(external_id='m12').pk}/"
    page = text_of(admin.post(address, {"category": "unfair_teams", "text": "A stomp"}, follow=True))
    assert "At 250 to 12, it was more one-sided than 100% of 12 other Dominion games on Dustpool." in page
    assert "unremarkable" not in page


def test_an_edited_score_reaches_later_matches_of_other_players_and_is_undone_exactly(season, admin):
    before = derived_state()
    with rolled_back():
        command("undo_import", "--reason", "To try another file")
        import_matches(SEASON.replace("loss,150,10", "loss,1,99"))
        expected = ratings()
    edit = correct(admin, "edit", "m0", team_2_score="1", map="", **{field_of("score", "l0"): "99"})
    assert ratings() == approx(expected)
    assert edit.effect["players"] > 2
    assert "side 2's score: 150 → 1" in text_of(admin.get(edit.get_absolute_url()))
    assert "which stays" not in import_matches(SEASON)
    undo(admin, edit)
    assert derived_state() == before
    assert Match.objects.get(external_id="m0").map == "Dustpool"


def test_results_in_any_order_with_scores_that_come_late_give_what_an_import_gives(server, monkeypatch):
    for module in ("core.conditions", "ledger.facts"):
        monkeypatch.setattr(f"ratings.{module}.MATCHES_NEEDED", 8 + 4)
    monkeypatch.setattr("ratings.core.conditions.WINDOW", 8)
    monkeypatch.setattr("ratings.core.conditions.RUN", 4)
    switch_to("team_skill_scores")
    reports = [match.report._replace(mode="dominion") for match in simulated(30, 45) if match.decision]
    with rolled_back():
        import_matches(as_file(reports))
        expected = ratings()

    def with_scores(report):
        body = body_of(report) | {"map": report.map}
        for line in body["players"]:
            line["team_score"] = getattr(report, f"team_{line['team']}_score")
        return body

    late = Random(1).sample(reports[:-8], 4)
    for report in reports[:-8]:
        if report not in late[:2]:
            server.call("results", body_of(report) if report in late else with_scores(report))
    for report in late:
        server.call("results", with_scores(report))
    work_off_jobs()
    for report in reports[-8:]:
        server.call("results", with_scores(report))
    assert ratings() == approx(expected, abs=1e-6)
    command("verify")


def test_winners_and_losers_are_no_evidence_of_a_sides_advantage(db):
    """Every third game names its winners, and in the others the sides win in turn."""
    switch_to("team_skill_scores")
    row = "{at},dominion,a{n},b{n}"
    rows = [row.format(at=T0 + n * MINUTE, n=n) for n in range(61)]
    with_sides = [
        f"{line},{1 + n % 2}" for n, line in enumerate(line for n, line in enumerate(rows) if n % 3 != 1)
    ]
    import_matches("\n".join(["played_at,mode,winners,losers", *rows[1::3]]), "--as-read")
    import_matches("\n".join(["played_at,mode,team_1,team_2,winner", *with_sides]), "--as-read")
    last = MatchRating.objects.filter(generation=Generation.live()).latest("played_at")
    assert last.win_chance == pytest.approx(0.5, abs=1e-9)
    command("verify")
