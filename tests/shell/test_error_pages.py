import pytest
from django.test import Client

from elefrac_admin.staff.roles import Role


@pytest.mark.parametrize(("address", "status"), [("/nowhere/", 404), ("/players/9/", 404), ("/staff/", 403)])
def test_staff_keep_the_menu_on_an_error_page(staff, address, status):
    answer = staff.get(address)
    assert (answer.status_code, b"Search players" in answer.content) == (status, True)


def test_nobody_else_is_shown_the_menu(client_for):
    for answer in (Client().get("/nowhere/"), client_for(Role.NONE).get("/nowhere/")):
        assert (b"Nothing is here" in answer.content, b"Search players" in answer.content) == (True, False)


def test_a_crash_shows_the_sites_page_and_not_its_cause(staff, monkeypatch):
    monkeypatch.setattr("elefrac_admin.web.lists.ListPage.content", lambda page: 1 / 0)
    staff.raise_request_exception = False
    answer = staff.get("/players/")
    page = answer.content.decode()
    assert (answer.status_code, "Something went wrong" in page, "division" in page) == (500, True, False)
