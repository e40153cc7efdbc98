import secrets

import pytest
from django.test import Client
from hypothesis import HealthCheck, settings

from elefrac_admin.cli import collect_garbage_rarely
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from tests.support import example
from tests.support.charts import checked_chart
from tests.support.clock import Clock
from tests.support.game_server import GameServer
from tests.support.history import command, import_matches, import_players
from tests.support.webhook import local_webhook

collect_garbage_rarely()
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    mark_database_tests(items)
    yield  # pytest-django sorts them too
    items.sort(key=lambda item: not item.get_closest_marker("longest"))


def mark_database_tests(items):
    """These are worth running again on PostgreSQL."""
    for item in items:
        in_process = {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker(
            "django_db"
        )
        if in_process or "postgresql" in item.name:
            item.add_marker("database")


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("ratings.ledger.updating.LULL_SECONDS", 0)


@pytest.fixture(autouse=True)
def every_chart_is_checked(monkeypatch):
    monkeypatch.setattr("elefrac_admin.web.charts.Chart", checked_chart)


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def webhook(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with local_webhook() as stand_in:
        settings.WEBHOOK_URL = stand_in.address
        yield stand_in


@pytest.fixture
def client_for(db):
    """A browser that is logged in with the given role."""

    def log_in(role):
        user, _ = User.objects.get_or_create(username=role.name.lower())
        user.assign_role(role)
        user.is_active = True
        user.save()
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return log_in


@pytest.fixture
def staff(client_for):
    return client_for(Role.STAFF)


@pytest.fixture
def admin(client_for):
    return client_for(Role.ADMIN)


@pytest.fixture
def example_history(db):
    import_players(example.PLAYERS)
    import_matches(example.MATCHES)


@pytest.fixture
def server(db):
    return GameServer(command("create_api_key", "EU 1")[0].strip())


@pytest.fixture
def back_up(settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"

    def save():
        command("backup", path := tmp_path / secrets.token_hex(4))
        return path

    return save
