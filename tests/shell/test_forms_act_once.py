"""A double click or a reload gets the first answer, and does nothing more."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F
from django.test import Client

from elefrac_admin.jobs.tasks import sweep
from elefrac_admin.models import SentForm
from matchmaking.models import ApiKey, Note
from ratings.ledger.generations import ratings_lock
from ratings.models import Correction, Match, RuleSet
from tests.support.busy_database import held_elsewhere
from tests.support.markup import filled_in
from tests.support.pages import text_of
from tests.support.threads import together


def same_browser(client):
    other = Client()
    other.cookies = client.cookies
    return other


@pytest.mark.parametrize(
    ("page", "typed", "made"),
    [
        ("/cases/new/{match}/", {"text": "Stacked"}, Note),
        ("/corrections/match/{match}/void/", {"reason": "Lag"}, Correction),
        ("/servers/new/", {"name": "EU 2"}, ApiKey),
        ("/lab/{rules}/", {"action": "copy"}, RuleSet),
    ],
)
def test_two_clicks_at_once_and_a_reload_make_one(
    transactional_db, example_history, admin, page, typed, made
):
    address = page.format(match=Match.objects.first().pk, rules=RuleSet.objects.first().pk)
    target, before = address + "act/" * (made is RuleSet), made.objects.count()
    sent = filled_in(admin.get(address), **typed)
    answers = [*together(*[lambda: same_browser(admin).post(target, sent)] * 2), admin.post(target, sent)]
    assert len({(answer.status_code, answer.get("Location"), answer.content) for answer in answers}) == 1
    assert made.objects.count() == before + 1

    admin.post(target, filled_in(admin.get(address), **typed))  # from a page that was opened afresh
    assert made.objects.count() == before + 2


def test_the_same_form_with_other_values_is_a_new_request(admin):
    sent = filled_in(admin.get("/servers/new/"))
    for name in ("EU 1", "EU 2"):
        admin.post("/servers/new/", sent | {"name": name})
    assert ApiKey.objects.count() == 2


@pytest.mark.parametrize("since", ["a logout", "ten minutes"])
def test_a_secret_is_stored_sealed_and_is_not_shown_for_long(admin, since):
    sent = filled_in(admin.get("/servers/new/"), name="EU 1")
    secret = admin.post("/servers/new/", sent).context["secret"]
    assert secret in admin.post("/servers/new/", sent).text
    assert secret.encode() not in bytes(SentForm.objects.get().answer)

    if since == "a logout":
        admin.post("/logout/")
    else:
        SentForm.objects.update(at=F("at") - timedelta(minutes=11))
        sweep()
    again = admin.post("/servers/new/", sent)
    assert (again.status_code, "sent already" in again.text, ApiKey.objects.count()) == (409, True, 1)
    assert bytes(SentForm.objects.get().answer) == b""


def test_a_form_that_was_turned_away_can_be_sent_again(transactional_db, admin, settings):
    settings.REQUEST_WAIT_SECONDS, admin.raise_request_exception = 0.1, False
    address = RuleSet.objects.first().get_absolute_url()
    sent, before = filled_in(admin.get(address), action="copy"), RuleSet.objects.count()
    with held_elsewhere(ratings_lock):
        assert admin.post(f"{address}act/", sent).status_code == 503
    assert "Edit published copy" in text_of(admin.post(f"{address}act/", sent, follow=True))
    assert RuleSet.objects.count() == before + 1


def test_a_form_that_was_sent_just_before_an_upgrade_does_not_act_again(admin):
    sent = filled_in(admin.get("/servers/new/"), name="EU 1")
    admin.post("/servers/new/", sent)
    SentForm.objects.update(answer=b"sealed with the cipher of an earlier release")
    upgrade = import_module("elefrac_admin.migrations.0005_forget_answers")
    upgrade.forget_answers(apps, connection.schema_editor())
    again = admin.post("/servers/new/", sent)
    assert (again.status_code, "sent already" in again.text, ApiKey.objects.count()) == (409, True, 1)
