"""A form that was opened before a colleague's change says so, and undoes none of it."""

import pytest

from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from matchmaking.models import Case, Note
from ratings.models import Correction, KillSettings, Match, Player, RuleSet, Weapon
from tests.support.corrections import correct, decide, field_of, propose
from tests.support.markup import filled_in
from tests.support.pages import text_of


def test_an_edit_does_not_flip_a_colleagues_winner_back(example_history, admin):
    match = Match.objects.get(external_id="m2")
    address, exiles = f"/corrections/match/{match.pk}/edit/", field_of("exiles", "ash")
    sent = filled_in(admin.get(address), reason="Miscounted", **{exiles: 30})
    correct(admin, "edit", "m2", winner=1)

    refused = admin.post(address, sent)
    assert "Result was Side 2 won, and is now Side 1 won" in text_of(refused)
    assert Correction.objects.count() == 1
    admin.post(address, filled_in(refused, reason="Miscounted"))
    decide(admin, Correction.objects.latest("pk"), "apply")
    match.refresh_from_db()
    assert (match.winner, match.participants.get(player__external_id="ash").exiles) == (1, 30)


def test_a_proposed_edit_is_refused_once_another_has_changed_the_same_value(example_history, admin):
    propose(admin, "edit", "m2", **{field_of("exiles", "ash"): 30})
    waiting = Correction.objects.get()
    correct(admin, "edit", "m2", **{field_of("exiles", "ash"): 12})
    assert "Another edit has changed the same values" in text_of(decide(admin, waiting, "apply"))


def test_the_weapons_form_keeps_both_admins_changes(admin):
    bow, axe = (f"weapon-{Weapon.objects.create(name=name, folded=name).pk}" for name in ("bow", "axe"))
    mine = filled_in(admin.get("/kills/settings/"), **{axe: 7})
    admin.post("/kills/settings/", filled_in(admin.get("/kills/settings/"), **{bow: 3}, penalty=9))

    refused = admin.post("/kills/settings/", mine)
    assert "bow was empty, and is now 3" in text_of(refused)
    assert admin.post("/kills/settings/", filled_in(refused)).status_code == 302
    assert dict(Weapon.objects.values_list("name", "arms_level")) == {"bow": 3, "axe": 7}
    assert KillSettings.rules().penalty == 9


def test_a_draft_and_a_role_are_guarded_too(admin, staff):
    admin.post(f"/lab/{RuleSet.objects.first().pk}/act/", {"action": "copy"})
    for address, theirs, mine, news in [
        (f"/lab/{RuleSet.objects.latest('pk').pk}/edit/", {"name": "Theirs"}, {}, "is now Theirs"),
        (f"/staff/{User.objects.get(username='staff').pk}/", {"role": 0}, {}, "is now No access"),
    ]:
        stale = filled_in(admin.get(address), **mine)
        assert admin.post(address, filled_in(admin.get(address), **theirs)).status_code == 302
        assert news in text_of(admin.post(address, stale))


@pytest.mark.parametrize(
    ("theirs", "news", "status"),
    [
        ("upheld", "moderator closed the case: upheld", "upheld"),
        ("complaint", "moderator added a complaint", "open"),
    ],
)
def test_closing_a_case_heeds_what_happened_meanwhile(
    example_history, admin, client_for, theirs, news, status
):
    complaint = f"/cases/new/{Match.objects.first().pk}/", {"category": "other", "text": "Stacked"}
    case, moderator = admin.post(*complaint).url, client_for(Role.MODERATOR)
    mine = filled_in(admin.get(case), action="no_fault", text="It was fair")
    moderator.post(*complaint) if theirs == "complaint" else moderator.post(f"{case}act/", {"action": theirs})

    assert f"{news}. Your note was added" in text_of(admin.post(f"{case}act/", mine, follow=True))
    assert (Case.objects.get().status, Note.objects.latest("pk").text) == (status, "It was fair")


def test_the_tier_board_saves_every_changed_row_but_not_over_a_colleague(example_history, admin):
    ash, birch, cedar, dune = (f"tier-{player.pk}" for player in Player.objects.order_by("external_id"))
    mine = filled_in(admin.get("/pickups/tiers/"), **{ash: "S", birch: "A", cedar: "B"})
    admin.post("/pickups/tiers/save/", filled_in(admin.get("/pickups/tiers/"), **{cedar: "F", dune: "C"}))

    assert "Cedar was given tier F since" in text_of(admin.post("/pickups/tiers/save/", mine, follow=True))
    assert list(Player.objects.order_by("external_id").values_list("tier", flat=True)) == ["S", "A", "F", "C"]
