import re

from ratings.models import Generation
from tests.support.lab import act, switch_to
from tests.support.pages import text_of


def way_back(admin):
    """Presses Go back for as long as the lab offers it, and gives the rules that were live after each."""
    reached = []
    while (offer := re.search(r"Go back to (\w+) Compare", str(text_of(admin.get("/lab/"))))) and len(
        reached
    ) < 5:
        act(admin, offer[1], "go-back")
        reached.append(Generation.live().rule_set.name)
    return reached


def test_going_back_again_leads_further_back(example_history, admin):
    switch_to("queue_skill")
    switch_to("team_skill")
    assert way_back(admin) == ["queue_skill", "published"]


def test_rules_that_were_left_and_taken_up_again_can_be_gone_back_to(example_history, admin):
    switch_to("team_skill")
    assert way_back(admin) == ["published"]
    switch_to("team_skill")
    switch_to("queue_skill")
    assert way_back(admin) == ["team_skill", "published"]


def test_a_second_press_on_an_old_page_goes_no_further(example_history, admin):
    switch_to("queue_skill")
    switch_to("team_skill")
    for _ in range(2):
        act(admin, "queue_skill", "go-back")
    assert Generation.live().rule_set.name == "queue_skill"


def test_the_way_back_holds_when_the_clock_is_set_back(example_history, admin, clock):
    clock.move(days=-1)
    switch_to("queue_skill")
    switch_to("team_skill")
    assert way_back(admin) == ["queue_skill", "published"]
