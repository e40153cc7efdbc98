import re
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest
from pytest import approx

from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from matchmaking.cases.forms import FinderForm
from matchmaking.core.makers import Maker
from matchmaking.core.verdicts import Evidence, verdict
from matchmaking.core.warnings import Concern
from matchmaking.demo.community import ensure_community
from matchmaking.models import Case, Lead, Note
from ratings.models import Match, Player
from tests.support.corrections import correct
from tests.support.history import (
    HEADER,
    command,
    game,
    import_matches,
    import_players,
    ratings,
    work_off_jobs,
)
from tests.support.pages import listed, text_of


@pytest.fixture
def moderator(client_for):
    return client_for(Role.MODERATOR)


def complain(client, match_id, text="It was rigged"):
    address = f"/cases/new/{Match.objects.get(external_id=match_id).pk}/"
    return client.post(address, {"category": "unfair_teams", "text": text}).url


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("name=ir&day=2026-03-09&hour=20", "m3 m2 m1 m5"),
        ("name=birch&other=dune", "m5 m2"),
        ("name=birch&other=birch", ""),
        ("name=oldbirch&day=2026-03-01&hour=9", "m1 m2 m3 m5"),
    ],
)
def test_a_name_and_a_rough_time_find_the_match(example_history, staff, query, found):
    import_players("player_id,player_name,levels_at\nbirch,OldBirch,2020-01-01\n")
    assert listed(staff.get(f"/cases/find/?{query}"), str) == found.split()


def test_the_rough_time_is_the_moderators_own(example_history, staff):
    staff.post("/profile/", {"time_zone": "Pacific/Auckland"})  # where m3 ended at 9 on the 10th
    assert listed(staff.get("/cases/find/?name=ash&day=2026-03-10&hour=20"), str)[0] == "m3"


@pytest.mark.parametrize(("hour", "day"), [("9", 10), ("20", 9)])
def test_a_time_of_day_alone_means_the_latest_such_time(monkeypatch, hour, day):
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2026, 3, 10, 11, tzinfo=UTC))
    form = FinderForm({"name": "ash", "hour": hour})
    assert form.is_valid()
    assert form.around() == datetime(2026, 3, day, int(hour), tzinfo=UTC)


def test_complaints_about_one_match_are_one_case_which_a_new_one_reopens(example_history, moderator):
    address = complain(moderator, "m2")
    moderator.post(f"{address}act/", {"action": "no_fault"})
    assert listed(moderator.get("/cases/"), str) == []
    assert complain(moderator, "m2", "Me too") == address
    assert listed(moderator.get("/cases/"), lambda case: (case.status, case.complaints)) == [("open", 2)]


def test_closing_a_case_leads_to_the_next_that_is_free(example_history, moderator, admin):
    first, taken, free = (complain(moderator, match_id) for match_id in ("m2", "m3", "m5"))
    admin.post(f"{taken}act/", {"action": "take"})
    assert moderator.post(f"{first}act/", {"action": "upheld", "text": "Voided it"}).url == free
    assert moderator.post(f"{free}act/", {"action": "no_fault"}).url == "/cases/"
    assert "Voided it" in text_of(moderator.get(first))


def test_notes_are_append_only(example_history, moderator):
    complain(moderator, "m2")
    with pytest.raises(TypeError, match="append-only"):
        Note.objects.get().save()


def test_a_moderator_who_played_is_flagged(example_history, moderator, admin):
    dune = Player.objects.get(external_id="dune")
    admin.post(f"/cases/staff-link/{dune.pk}/", {"account": User.objects.get(username="moderator").pk})
    played, other = complain(admin, "m2"), complain(admin, "m3")
    assert "You are a player in this case" in text_of(moderator.get(played))
    assert "moderator is staff, and a player in this case" in text_of(admin.get(played))
    assert "player in this case" not in text_of(moderator.get(other))
    assert moderator.post(f"{other}act/", {"action": "no_fault"}).url == "/cases/"


def test_the_case_page_has_the_evidence_then_and_now(example_history, admin):
    earlier, address = complain(admin, "m2"), complain(admin, "m3")
    page = text_of(admin.get(address))
    assert "rank 1 of 3 legal splits" in page
    assert "sides that were a player short won 1 of 1 game" in page
    assert re.search(r"The winners had a \d+% chance", text_of(admin.get(earlier)))
    assert earlier in admin.get(address).content.decode()

    correct(admin, "void", "m3")
    assert "Ash +39.89 –" in text_of(admin.get(address))
    assert "The match is void" in text_of(admin.get(address))


def test_the_verdict_says_when_the_parties_left_no_choice(server, admin):
    server.lobby("m", "a b c", "d e")
    body = HEADER.replace("\n", ",party_id\n") + game("m", "a b c", "d e").replace("win", "win,x").replace(
        "loss", "loss,y"
    )
    import_matches(body)
    assert "Only one split kept the parties together." in text_of(admin.get(complain(admin, "m")))


def test_other_sides_can_be_tried(example_history, admin):
    address = complain(admin, "m3")  # Ash at 987.56, against Cedar at 1112.41 and Birch at 922.72

    def tried(query):
        return admin.get(f"{address}?{query}").context["what_if"].option

    assert tried("").gap == tried("balancer=closest").gap == approx(30.01, abs=0.01)
    assert tried("party-1=1").gap == approx(1112.4142 - (987.5576 + 922.7195) / 2, abs=0.01)
    assert tried("balancer=credit").gap == approx(157.28, abs=0.01)
    assert tried("party-0=2") is None


def test_no_reply_holds_a_number_or_speaks_of_ratings():
    concerns = [frozenset(), *(frozenset([concern]) for concern in Concern)]
    flags = [*[[False, True]] * 2, list(Maker), *[[False, True]] * 3]
    cases = product(*flags, concerns, [0, 1], [0, 1], [1, 35], [1, 4], [2, 8], [None, 0.2, 0.6])
    replies = {verdict(Evidence(*case)).reply for case in cases}
    assert len(replies) > 9
    assert not any(re.search(r"\d|%|rating|gap|chance", reply) for reply in replies)


@pytest.fixture
def lead(db):
    quits = (
        game(f"m{n}", f"rival{n}", "quitter", timedelta(hours=n)).replace("loss", "loss,yes")
        for n in range(15)
    )
    stays = (game(f"s{n}", f"rival{n % 15}", f"other{n % 9}", timedelta(hours=n)) for n in range(60))
    import_matches(HEADER.replace("\n", ",left\n") + "".join([*quits, *stays]))
    return lambda: Lead.objects.get(kind="leaving")


def search(admin):
    admin.post("/jobs/new/find_leads/")
    work_off_jobs()


def test_a_lead_shows_its_evidence_changes_no_rating_and_stays_dismissed(lead, admin, moderator):
    before = ratings()
    search(admin)
    assert (lead().player.external_id, lead().sample, ratings()) == ("quitter", 15, before)
    assert lead().evidence in text_of(moderator.get("/leads/"))

    moderator.post(f"/leads/{lead().pk}/act/", {"action": "dismiss"})
    search(admin)
    assert listed(moderator.get("/leads/?kind=leaving"), str) == []


def test_a_lead_becomes_one_case(lead, admin, moderator):
    search(admin)
    first, second = (moderator.post(f"/leads/{lead().pk}/act/", {"action": "case"}).url for _ in range(2))
    assert first == second
    assert lead().evidence in text_of(moderator.get(first))


def test_a_lead_goes_when_its_matches_are_voided(lead, admin):
    search(admin)
    correct(admin, "void_player", "quitter", since="2026-01-01")
    search(admin)
    assert not Lead.objects.filter(kind="leaving").exists()


@pytest.mark.one_database
def test_the_demo_has_open_cases_and_leads(staff):
    ensure_community()
    assert Lead.objects.filter(state="open").count() >= 2
    assert [
        staff.get(case.get_absolute_url()).status_code for case in Case.objects.filter(status="open")
    ] == [200] * 4
    first = Case.objects.earliest("pk")
    lines = Match.objects.get(external_id=first.match_id).participants
    side = lines.get(player=first.notes.get().complainant).team
    assert set(lines.exclude(party=None).values_list("team", flat=True)) == {3 - side}
    health = text_of(staff.get("/health/"))
    assert "leave out the weight for uneven sides" in health
    assert "A missing player costs about" in health
    assert "0 of 140 players" in command("recalculate", "--dry-run")[1]


def test_the_verdict_does_not_call_sides_the_closest_when_players_never_showed(server, admin):
    sides = server.lobby("m", *"abcdef")
    server.result("m", " ".join(sides["team_1"]), sides["team_2"][0])
    assert "Some of the lobby never played" in text_of(admin.get(complain(admin, "m")))


def test_the_verdict_waits_for_a_late_result_to_be_rated(server, admin):
    server.result("later", "a", "b", minute=30)
    server.result("m", "a", "b")
    case = complain(admin, "m")
    assert "nothing to judge yet" in text_of(admin.get(case))
    work_off_jobs()
    assert "With two players there was nothing to choose" in text_of(admin.get(case))


@pytest.mark.parametrize(("now", "hour", "day"), [(21, "20", 9), (9, "20", 9), (23, "23", 9), (13, "9", 10)])
def test_last_night_is_never_tonight(monkeypatch, now, hour, day):
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2026, 3, 10, now, 30, tzinfo=UTC))
    form = FinderForm({"name": "a", "hour": hour})
    assert form.is_valid()
    assert form.around() == datetime(2026, 3, day, int(hour), tzinfo=UTC)


def test_a_second_complaint_keeps_its_category(example_history, admin):
    for category in ("unfair_teams", "cheating"):
        case = admin.post(f"/cases/new/{Match.objects.first().pk}/", {"category": category, "text": "x"}).url
    assert "Unfair teams, Cheating" in text_of(admin.get(case))
    assert "Unfair teams, Cheating" in text_of(admin.get("/cases/?category=cheating"))


def test_the_reply_tells_of_a_correction(example_history, admin):
    match = Match.objects.get(external_id="m2")
    case = admin.post(f"/cases/new/{match.pk}/", {"category": "wrong_result", "text": "We won"}).url
    assert "we have corrected it" not in text_of(admin.get(case))
    correct(admin, "edit", "m2", winner=1)
    assert "we have corrected it" in text_of(admin.get(case))
