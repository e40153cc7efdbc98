"""An added mode works wherever one of the game's team modes does."""

import pytest
from django.core.management import CommandError
from pytest import approx

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.reporting import unobserved
from elefrac_admin.jobs.runner import run_here
from matchmaking.models import HealthCell
from ratings.models import AddedMode
from tests.support.history import HEADER, MINUTE, command, game, import_matches, ratings, work_off_jobs
from tests.support.lab import switch_to
from tests.support.pages import listed, text_of
from tests.support.rollback import rolled_back

pytestmark = pytest.mark.django_db


def history(mode):
    return HEADER + game("1", "a b", "c d", mode=mode) + game("2", "a c", "b d", MINUTE, mode=mode)


@pytest.mark.parametrize("rules", ["published", "team_skill"])
def test_it_is_rated_like_dominion(rules):
    switch_to(rules)
    with rolled_back():
        import_matches(history("dominion"))
        expected = ratings()
    assert command("add_mode", "Capture the Flag")[0].strip() == "capture_the_flag"
    import_matches(history("CAPTURE THE FLAG"))
    assert ratings() == approx(expected)
    assert ratings("--mode", "capture_the_flag") == approx(expected)


def test_it_reaches_the_api_the_filters_and_health(server, staff):
    assert server.result("early", "a", "b", mode="4v4")[0] == "held"
    command("add_mode", "4v4")
    command("add_mode", "Scrim", "--unbalanced")
    assert server.lobby("m", "a", "b", mode="4v4")["team_1"]
    assert not server.lobby("s", "c", "d", mode="scrim")["team_1"]
    assert server.result("m", "a", "b", minute=16, mode="4v4") == ("accepted", "m")
    import_matches(HEADER + game("other", "x", "y"))
    assert listed(staff.get("/matches/?mode=4v4"), str) == ["m"]
    run_here("analyse", {}, "", unobserved)
    assert set(HealthCell.objects.values_list("mode", "matches")) == {("", 2), ("4v4", 1), ("dominion", 1)}
    assert '<option value="4v4" selected>' in staff.get("/health/?mode=4v4").content.decode()


def test_an_unknown_mode_says_how_to_add_or_map_it():
    with pytest.raises(CommandError, match="add it with add_mode or --add-mode NAME, or map it with --value"):
        import_matches(history("4v4"))
    import_matches(history("4v4"), "--add-mode", "4v4", "--dry-run")
    assert not AddedMode.objects.exists()


def test_keys_are_short_and_distinct_and_the_games_modes_stay():
    keys = [command("add_mode", f"A very long name for a mode {n}")[0].strip() for n in (1, 2, 1)]
    assert keys == ["a_very_long_name_for", "a_very_long_name_f_2", "a_very_long_name_for"]
    with pytest.raises(CommandError, match="already"):
        command("add_mode", "Team Clash")


def test_changing_whether_it_is_rated_is_previewed_and_recalculates(admin):
    admin.post("/settings/modes/new/", {"name": "Scrim", "is_balanced": "on"})
    import_matches(HEADER + game("m", "a", "b", mode="scrim"))
    for rated, expected in (("yes", 1078.80), ("no", 1000)):
        before = ratings()
        admin.post(f"/settings/modes/{AddedMode.objects.get().pk}/", {"rated": rated})
        work_off_jobs()
        assert ratings() == before
        admin.post(f"/jobs/{Job.objects.filter(is_preview=True).latest('pk').pk}/apply/")
        work_off_jobs()
        assert ratings()["a"] == approx(expected, abs=0.005)
        command("verify")


def test_the_site_takes_a_name_and_words_for_the_stats(admin):
    import_matches(HEADER.replace("\n", ",kills\n") + game("m", "a", "b").replace("\n", ",3\n"))
    admin.post("/settings/", {"name": "Friday <Kick>", "exiles": "Goals"})
    page = text_of(admin.get(listed(admin.get("/matches/"), lambda match: match.get_absolute_url())[0]))
    assert "Friday <Kick>" in page
    assert "Goals" in page
    assert "Exiles" not in page
