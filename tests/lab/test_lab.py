import csv
import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from elefrac_admin.jobs.models import Job
from matchmaking.core.decisions import appraise, decide
from matchmaking.core.parties import Member, Split
from matchmaking.core.rules import BalanceRules
from matchmaking.models import BalanceDecision
from ratings.core.records import TEAM_MODES
from ratings.core.rules import Rules
from ratings.core.team_skill import TEAM_SKILL
from ratings.models import Generation, Match, MatchRating, Player, RuleSet
from tests.support import example
from tests.support.corrections import correct, undo
from tests.support.game_server import body_of
from tests.support.history import (
    HEADER,
    as_file,
    command,
    derived_state,
    exported,
    game,
    import_matches,
    ratings,
    simulated,
    with_file,
    work_off_jobs,
)
from tests.support.lab import act, apply, edit, switch
from tests.support.pages import text_of
from tests.support.records import fit, key_of, predict
from tests.support.rollback import rolled_back

EVEN_CHANCE = BalanceRules(even_chance=True)


@pytest.fixture
def history(db):
    reports = [match.report for match in simulated(players=30, matches=150)]
    import_matches(as_file(reports))
    return reports


def test_a_copy_is_edited_and_compared_without_touching_live_ratings(history, admin):
    before = derived_state()
    act(admin, "published", "copy")
    assert edit(admin, "published copy", name="Leavers lose", leavers_lose=True).status_code == 302
    page = text_of(admin.get(act(admin, "Leavers lose", "compare")))
    assert "Leavers lose: within noise." in page
    assert "Who would move most Nobody" in page
    assert derived_state() == before


def test_rules_that_are_clearly_worse_are_called_so(history, admin):
    act(admin, "published", "copy")
    edit(admin, "published copy", start_rd=1000, min_rd=1000, max_rd=1000, bonus_scale=0)
    assert "published copy: predicts worse." in text_of(admin.get(act(admin, "published copy", "compare")))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"tau": 0}, "greater than or equal to 0.05"),
        ({"scale": "nan"}, "Enter a number"),
        ({"min_rd": 300}, "cannot be above start_rd"),
        ({"name": "published"}, "Another rule set is called"),
    ],
)
def test_the_form_refuses_rules_that_cannot_work(admin, values, cause):
    act(admin, "published", "copy")
    assert cause in text_of(edit(admin, "published copy", **values))
    assert RuleSet.objects.get(name="published copy").rules == RuleSet.objects.get(name="published").rules


def test_only_team_skill_can_aim_at_an_even_chance(admin):
    act(admin, "published", "copy")
    edit(admin, "published copy", even_chance=True)
    assert not RuleSet.objects.get(name="published copy").balancing["even_chance"]


def test_a_switch_is_previewed_and_going_back_keeps_the_results_since(example_history, admin, server):
    preview = act(admin, "team_skill", "promote")
    assert "4 of 4 players would move" in text_of(admin.get(preview))
    assert ratings() == approx(example.FINAL_RATINGS, abs=1e-4)

    apply(admin, preview)
    assert "rated under the team_skill rules" in text_of(
        admin.get(Match.objects.get(external_id="m2").get_absolute_url())
    )
    server.result("since", "x", "y")

    act(admin, "published", "go-back")
    assert ratings() == approx(example.FINAL_RATINGS | {"x": 1078.80, "y": 921.20}, abs=0.005)


def test_a_rule_set_that_has_been_live_cannot_be_edited(example_history, admin):
    address = act(admin, "published", "copy")
    form = {field.name: field.value() for field in admin.get(address).context["form"]}
    switch(admin, "published copy")
    act(admin, "published", "go-back")
    assert "cannot be edited" in text_of(admin.post(address, form | {"tau": 0.9}))
    assert RuleSet.objects.get(name="published copy").rules.tau == 0.5


def test_a_rule_set_edited_after_its_preview_is_not_switched_to(example_history, admin):
    act(admin, "published", "copy")
    preview = act(admin, "published copy", "promote")
    edit(admin, "published copy", min_rd=50)
    admin.post(f"{preview}apply/")
    work_off_jobs()
    assert "nothing was done" in Job.objects.get(kind="promote", is_preview=False).error
    assert Generation.live().rule_set.name == "published"


def test_a_fit_is_saved_as_a_copy_and_never_sees_the_last_40_percent(history, admin):
    rated = [report for report in history if report.mode in TEAM_MODES]
    assert f"Fitted on the first {len(rated) * 3 // 5}" in text_of(admin.get(act(admin, "team_skill", "fit")))
    Match.objects.filter(external_id__in=[report.match_id for report in rated[len(rated) * 3 // 5 :]]).update(
        winner=1
    )
    act(admin, "team_skill", "fit")
    first, second = RuleSet.objects.filter(name__startswith="team_skill fitted")
    assert first.rules == second.rules != TEAM_SKILL


def test_compare_models_scores_the_last_40_percent_and_saves_nothing(history):
    models = json.loads(command("compare_models", "--json")[0])
    stored = list(
        MatchRating.objects.filter(unrated="")
        .order_by("played_at")
        .values_list("win_chance", "match__winner")
    )
    picks = [(chance > 0.5) == (winner == 1) for chance, winner in stored[len(stored) * 3 // 5 :] if winner]
    assert (models["published"]["matches"], models["published"]["accuracy"]) == (
        len(picks),
        approx(sum(picks) / len(picks)),
    )
    assert models["team_skill"]["log_loss"] != models["team_skill_unfitted"]["log_loss"]
    assert (RuleSet.objects.count(), Job.objects.count()) == (4, 1)


@pytest.mark.parametrize("name", ["team_skill", "queue_skill"])
def test_everything_works_with_team_skill_live(admin, server, name):
    reports = [match.report for match in simulated(players=14, matches=40)]
    command("seed_accounts", "--before", reports[9].played_at.isoformat())
    switch(admin, name)
    for report in reports[20:] + reports[:20]:
        server.call("results", body_of(report))
    work_off_jobs()

    rated = [report.as_record(key_of) for report in reports if report.mode in TEAM_MODES]
    stored = MatchRating.objects.filter(unrated="").order_by("played_at").values_list("win_chance", flat=True)
    assert list(stored) == approx([p.chance for p in predict(rated, Generation.live().rules)])

    command("inflate_rd")
    original, player = derived_state(), Player.objects.get(external_id=reports[0].humans[0].player_id)
    made = [
        correct(admin, "void", rated[5].match_id),
        correct(admin, "adjust", player.external_id, points=30, at="2026-03-15T00:00"),
    ]
    corrected = derived_state()
    with rolled_back():
        command("recalculate")
        assert derived_state() == corrected

    for mode in ["", *TEAM_MODES]:
        page = admin.get(f"{player.get_absolute_url()}?mode={mode}").context
        totals = [page["origin"].rating, page["adjusted"], *page["totals"].values()]
        assert sum(totals) == approx(page["current"].rating)
    case = admin.post(
        f"/cases/new/{Match.objects.get(external_id=rated[7].match_id).pk}/",
        {"category": "other", "text": "x"},
    ).url
    admin.post("/jobs/new/analyse/")
    work_off_jobs()
    pages = [
        "/",
        "/players/",
        "/matches/",
        "/drift/",
        "/health/",
        "/health/drift/",
        f"{case}?balancer=even_chance",
    ]
    assert {admin.get(page).status_code for page in pages} == {200}

    for correction in made:
        undo(admin, correction)
    assert derived_state() == original


def test_each_mode_has_its_own_rating_and_the_balancer_uses_it(admin, server):
    switch(admin, "queue_skill")
    import_matches(
        HEADER + game("1", "a", "b") + game("2", "a", "b") + game("3", "b", "a", mode="team_clash")
    )
    assert ratings() == ratings("--mode", "dominion")
    assert (
        ratings("--mode", "dominion")["a"]
        > 1000
        == ratings("--mode", "team_deathmatch")["a"]
        > ratings("--mode", "team_clash")["a"]
    )

    server.lobby("m", "a", "b", minute=5, mode="team_clash")
    assert BalanceDecision.objects.get().decision.parties[0][0].rating == approx(
        ratings("--mode", "team_clash")["a"]
    )


def test_an_even_chance_puts_the_strongest_player_alone():
    parties = [(Member(key, rating, 60),) for key, rating in enumerate([950, 1000, 1200])]
    decision = decide(parties, "m", TEAM_SKILL, EVEN_CHANCE)
    assert [2] in (decision.chosen.team_1, decision.chosen.team_2)
    assert "closest to an even chance" in decision.explanation()


@given(
    st.lists(
        st.lists(st.tuples(st.integers(600, 1500), st.integers(40, 200)), min_size=1, max_size=3),
        min_size=2,
        max_size=6,
    )
)
def test_the_even_chance_split_is_that_of_brute_force(lobby):
    keys = iter(range(99))
    parties = [tuple(Member(next(keys), *strength) for strength in party) for party in lobby]

    def unfairness(option):
        return abs(len(option.team_1) - len(option.team_2)), abs(option.win_chance - 0.5)

    picks = product([0, 1], repeat=len(parties))
    splits = (
        Split(*(tuple(p for p, s in zip(parties, pick, strict=True) if s == side) for side in (0, 1)))
        for pick in picks
    )
    best = min(unfairness(appraise(split, TEAM_SKILL)) for split in splits if all(split))
    assert unfairness(decide(parties, "m", TEAM_SKILL, EVEN_CHANCE).chosen) == approx(best, abs=1e-9)


def test_each_export_of_ratings_names_the_mode_if_there_is_a_rating_for_each(admin):
    def listed():
        lines = b"".join(admin.get("/players/?export=csv").streaming_content).decode("utf-8-sig").splitlines()
        return {row["player_id"]: row for row in csv.DictReader(lines)}

    import_matches(as_file(match.report for match in simulated(players=12, matches=30)))
    assert not any("mode" in row for row in [*listed().values(), *exported().values()])
    switch(admin, "queue_skill")
    by_mode = {mode: ratings("--mode", mode) for mode in TEAM_MODES}
    for rows in (listed(), exported()):
        rated = {player: row for player, row in rows.items() if row["matches"] != "0"}
        assert len({row["mode"] for row in rated.values()}) > 1
        for player, row in rated.items():
            assert float(row["rating"]) == approx(by_mode[row["mode"]][player])
    with_file(
        "import_ratings", command("export_ratings")[0], "--centre", 1000, "--starting-points", "--dry-run"
    )


def test_a_correction_in_a_lesser_mode_shows_its_movers(admin):
    switch(admin, "queue_skill")
    import_matches(
        HEADER + game("1", "a", "b") + game("2", "a", "b") + game("3", "b", "a", mode="team_clash")
    )
    movers = admin.get("/drift/").context["movers"]["Biggest risers"]
    assert {(mover.player.name, mover.mode) for mover in movers} == {("a", "Dominion"), ("b", "Team Clash")}
    assert [after for _, _, after in correct(admin, "void", "3").effect["movers"]] == [1000, 1000]


def test_a_comparison_says_that_it_ignored_the_cutover(history, admin):
    command("seed_accounts", "--before", history[60].played_at.isoformat())
    page = text_of(admin.get(act(admin, "team_skill", "compare")))
    assert "The cutover was ignored" in page
    assert "Who would move most Nobody" in page


def test_moving_the_centre_does_not_turn_head_count_on_unnoticed(admin):
    act(admin, "queue_skill", "copy")
    assert "Move it with the centre" in text_of(edit(admin, "queue_skill copy", centre=1500))


def test_a_fit_keeps_a_highest_rd_that_was_set_apart(history):
    rated = [report.as_record(key_of) for report in history[:50] if report.mode in TEAM_MODES]
    assert fit(rated, Rules(max_rd=600)).max_rd == 600
