import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from elefrac_admin.jobs.models import Job
from matchmaking.lab.advice import request_advice_if_due
from matchmaking.models import Advice
from ratings.models import Generation, RuleSet
from tests.support.history import (
    HEADER,
    MINUTE,
    as_file,
    command,
    game,
    import_matches,
    simulated,
    work_off_jobs,
)
from tests.support.lab import act, apply
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db


def advise():
    return json.loads(command("advise", "--json")[0])


def test_it_says_how_many_more_matches_it_needs():
    assert advise()["verdict"] == "too_few"
    draw = game("draw", "a", "b", -MINUTE, results=("draw", "draw"))
    assert "lists sides by who won" in import_matches(
        HEADER + draw + "".join(game(n, "a", "b", n * MINUTE) for n in range(99))
    )
    answer = advise()
    assert (answer["verdict"], answer["rule_set"]) == ("too_few", None)
    assert "you have 99: 1 more is needed" in answer["summary"]
    assert "Dominion: Side 1 won 99 of 99" in answer["cautions"][0]


def test_a_switch_is_advised_once_previewed_in_one_click_and_then_all_is_fine(admin, staff):
    import_matches(as_file(match.report for match in simulated(40, 500)))
    answer, stored = advise(), RuleSet.objects.count()
    assert answer["verdict"] == "switch"
    assert "log loss" not in answer["summary"]
    assert (advise(), RuleSet.objects.count()) == (answer, stored)
    assert str(Generation.live().rule_set) == "published"

    assert "Preview the switch" in text_of(admin.get("/"))
    admin.post(f"/health/advice/{Advice.objects.get().pk}/dismiss/")
    advise()
    assert answer["summary"] not in text_of(admin.get("/"))
    assert answer["summary"] in text_of(staff.get("/health/"))

    page = apply(admin, act(admin, answer["rule_set"], "promote"))
    assert not re.search(r"\d", re.search("We have changed how we estimate.*make games even", page)[0])
    assert "Other rules do better" not in text_of(staff.get("/health/"))
    request_advice_if_due()
    work_off_jobs()
    assert Advice.objects.get().verdict == "fine"


def test_it_is_renewed_weekly_while_matches_come():
    import_matches(HEADER + "".join(game(n, "a", "b", n * MINUTE) for n in range(20)))
    advise()
    Advice.objects.update(verdict="fine")
    import_matches(HEADER + game("next", "a", "b", 99 * MINUTE))
    for days, queued in ((6, False), (8, True)):
        Advice.objects.update(made_at=timezone.now() - timedelta(days=days))
        request_advice_if_due()
        assert Job.objects.filter(kind="advise", status="queued").exists() == queued


@pytest.mark.parametrize(("pattern", "claims"), [("ab", False), ("aaaab", True)])
def test_patch_notes_claim_a_smaller_gap_only_if_the_rating_predicts(pattern, claims):
    sides = {"a": ("a b", "c d"), "b": ("c d", "a b")}
    import_matches(
        HEADER + "".join(game(n, *sides[who], n * MINUTE) for n, who in enumerate((pattern * 40)[:80]))
    )
    said = command("backtest")[0]
    assert ("it would have been" in said, "cannot yet say" in said, "made worse" in said) == (
        claims,
        not claims,
        False,
    )
