import runpy
from importlib.util import find_spec
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from elefrac_admin.cli import CommandLine


@pytest.fixture
def settings_from(monkeypatch):
    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(find_spec("elefrac_admin.settings").origin)

    return load


def test_variables_count_as_people_type_them(settings_from):
    loaded = settings_from(
        ELEFRAC_SECRET_KEY="$ecret",
        ELEFRAC_ALLOWED_HOSTS="a.example, b.example",
        ELEFRAC_BACKUP_DIR="~/saved",
    )
    assert loaded["SECRET_KEY"] == "$ecret"
    assert loaded["ALLOWED_HOSTS"][-2:] == ["a.example", "b.example"]
    assert loaded["BACKUP_DIR"] == Path.home() / "saved"


def test_another_sqlite_file_still_has_one_writer_at_a_time(settings_from):
    database = settings_from(DATABASE_URL="sqlite:////srv/site.db")["DATABASES"]["default"]
    assert (database["NAME"], database["OPTIONS"]["transaction_mode"]) == ("/srv/site.db", "IMMEDIATE")


def test_a_database_whose_locks_we_do_not_know_is_refused(settings_from):
    with pytest.raises(ImproperlyConfigured, match="postgres://"):
        settings_from(DATABASE_URL="mysql://localhost/elefrac")


def test_the_help_says_what_our_own_commands_do():
    described = " ".join(CommandLine(["elefrac-admin"]).main_help_text().split())
    assert "import_matches Stores and rates the matches in a file" in described
    assert "startproject" not in described
