"""From the advice or the form to a switch, each step says what is true of the rules."""

import json
import re
from math import log
from statistics import fmean

import pytest
from pytest import approx

from elefrac_admin.jobs.models import Job
from matchmaking.core.announcement import note_for_players
from matchmaking.core.rules import BALANCE_PARAMETERS, BalanceRules
from matchmaking.lab.advice import request_advice_if_due
from matchmaking.lab.parameter_groups import LABELS
from matchmaking.lab.suggestions import suggest_fitted
from matchmaking.models import Advice
from ratings.core.catalogue import MODELS
from ratings.core.rules import PUBLISHED
from ratings.core.team_skill import TEAM_SKILL, TEAM_SKILL_SCORES
from ratings.models import Generation, Match, MatchRating, RuleSet
from tests.support.history import command, import_matches, ledger, work_off_jobs
from tests.support.lab import act, apply, edit
from tests.support.leagues import IN_HOUSE, import_league, league_file
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def no_fitting(monkeypatch):
    """Fitting team skill takes seconds, and has its own tests."""
    for module in ("advice", "fitting"):
        monkeypatch.setattr(f"matchmaking.lab.{module}.fit", lambda history, rules, progress: rules)


def advise():
    return json.loads(command("advise", "--json")[0])


def details_of(address):
    return Job.objects.get(pk=address.split("/")[-2]).report["details"]


def test_the_advice_is_to_add_credits_and_once_they_are_live_it_is_not(admin):
    import_league(IN_HOUSE, 160)
    answer, before = advise(), ledger()
    assert (answer["verdict"], answer["rule_set"]) == ("switch", "published with credits")
    assert answer["summary"].startswith("Keep your rating, and add these credits")
    assert answer["rule_set"] in [tried["name"] for tried in answer["challenges"]]

    preview = admin.post("/health/credits/").url
    work_off_jobs()
    page = apply(admin, preview)
    credits = Generation.live().credits
    assert f"{credits.short_side_credit:.0f} points for each missing player" in answer["summary"]
    assert f"{-credits.side_credits['team_deathmatch']:.0f} points for side 2" in answer["summary"]
    assert "Nobody's skill estimate changes" in page
    assert ledger() == before
    assert "credits" not in advise()["summary"]
    assert "nothing was done" in text_of(admin.post("/health/credits/", follow=True))
    assert RuleSet.objects.count() == 5


def test_as_history_grows_dismissed_advice_stays_away_and_there_is_one_draft(admin):
    records, offered = list(IN_HOUSE.play(240, 1)), set()
    import_matches(league_file(records[:160]))
    advise()
    seen = Advice.objects.get().pk
    assert "Credits would make fairer teams" in text_of(admin.get("/"))
    for played in (200, 240):
        import_matches(league_file(records[:played]))
        offered.add(advise()["summary"])
        if played == 200:  # The page was opened before the advice was renewed.
            admin.post(f"/health/advice/{seen}/dismiss/")
        assert "would make fairer teams" not in text_of(admin.get("/"))
    assert len(offered) == 2
    assert [str(draft) for draft in RuleSet.objects.filter(frozen=False)] == ["published with credits"]

    act(admin, "published with credits", "delete")
    advise()
    assert "would make fairer teams" not in text_of(admin.get("/"))


def test_fitted_rules_are_renewed_in_place_until_somebody_edits_them(admin):
    drafts = [suggest_fitted(TEAM_SKILL_SCORES._replace(rust=rust)) for rust in (0.1, 0.2)]
    assert {(draft.pk, draft.name) for draft in drafts} == {(drafts[0].pk, "team_skill_scores fitted")}
    edit(admin, "team_skill_scores fitted", rust=0.9)
    assert suggest_fitted(TEAM_SKILL_SCORES._replace(rust=0.3)).pk != drafts[0].pk
    assert RuleSet.objects.get(pk=drafts[0].pk).rules.rust == 0.9


def test_the_advice_stops_vouching_for_a_draft_that_is_edited(admin):
    import_league(IN_HOUSE, 160)
    answer = advise()
    edit(admin, answer["rule_set"])
    assert answer["summary"] in text_of(admin.get("/health/"))
    edit(admin, answer["rule_set"], short_side_credit=900)
    assert not any(answer["summary"] in text_of(admin.get(page)) for page in ("/", "/health/", "/lab/"))

    request_advice_if_due()
    work_off_jobs()
    assert Advice.objects.get().rule_set.credits.short_side_credit < 200
    assert RuleSet.objects.get(name=answer["rule_set"]).credits.short_side_credit == 900


def test_the_lab_scores_a_credit_and_counts_it_in_the_gap(admin):
    import_league(IN_HOUSE._replace(missing_player=250, sides={"dominion": 0}), 250)
    act(admin, "published", "copy")
    edit(admin, "published copy", short_side_credit=200)
    live, credited = details_of(act(admin, "published copy", "compare"))["columns"]
    assert credited["verdict"] == "predicts better"
    assert credited["gap_balanced"] < credited["gap_played"]
    assert credited["movers"] == []

    score = details_of(act(admin, "published copy", "promote"))["score"]
    assert (score["log_loss"], score["live_log_loss"]) == (credited["log_loss"], live["log_loss"])


@pytest.mark.parametrize("name", ["queue_skill", "team_skill_scores"])
def test_a_preview_gives_the_score_that_the_rules_then_have(admin, name):
    import_league(IN_HOUSE._replace(missing_player=0, sides={"dominion": 0}), 100)
    preview = act(admin, name, "promote")
    page = text_of(admin.get(preview))
    apply(admin, preview)
    rows = MatchRating.objects.order_by("played_at").values_list("win_chance", "match__winner")[60:]
    loss = -fmean(log(chance if winner == 1 else 1 - chance) for chance, winner in rows)
    assert float(re.search(r"log loss is ([\d.]+),", page)[1]) == approx(loss, abs=5e-4)
    assert ("worse than tossing a coin" in page) == (loss > log(2))
    assert loss > log(2) or name != "queue_skill"


def test_compare_models_fits_credits_without_the_matches_that_score_them():
    records = import_league(IN_HOUSE, 200)
    first = json.loads(command("compare_models", "--json")[0])
    assert first["published_with_credits"]["log_loss"] < first["published"]["log_loss"] - 0.03
    Match.objects.filter(external_id__in=[match.match_id for match in records[120:]]).update(winner=1)
    second = json.loads(command("compare_models", "--json")[0])
    assert second["published_with_credits"]["credits"] == first["published_with_credits"]["credits"]


@pytest.mark.parametrize("rules", [PUBLISHED, PUBLISHED._replace(min_rd=60), TEAM_SKILL])
@pytest.mark.parametrize(
    "options", [{}, {"short_side_credit": 90}, {"side_credits": {"dominion": -5}}, {"variety_within": 20}]
)
def test_the_note_for_players_says_that_ratings_change_only_if_they_do(rules, options):
    note = note_for_players(PUBLISHED, BalanceRules(), rules, BalanceRules(close_gap=10, **options))
    assert ("changed how we estimate skill" in note) == (rules != PUBLISHED)
    assert ("Matchmaking now" in note) == bool(options)
    assert bool(note) == bool(options or rules != PUBLISHED)
    assert not re.search(r"\d", note)


def test_every_parameter_is_in_a_group():
    assert set(LABELS) == {
        *BALANCE_PARAMETERS,
        *(name for model in MODELS.values() for name in model.described),
    }


def test_the_form_opens_with_a_few_fields_and_unfolds_a_group_that_has_an_error(admin):
    def shown(response):
        return [
            field.label
            for _, fields, is_open in response.context["form"].groups()
            if is_open
            for field in fields
        ]

    labels = shown(admin.get(act(admin, "published", "copy")))
    assert labels[0] == "Credit for a missing player"
    assert len(labels) < 10
    assert "How fast that changes" in shown(edit(admin, "published copy", tau=0))

    edit(admin, "published copy", **{"side_credits-team_clash": -40, "party_credit": ""})
    assert RuleSet.objects.get(name="published copy").credits == (0, 0, {"team_clash": -40})
    page = text_of(admin.get(RuleSet.objects.get(name="published copy").get_absolute_url()))
    assert "from the live rules Parameter Value Meaning Credit for side 1 in Team Clash live: 0 -40" in page
