import pytest

from elefrac_admin.jobs.ticks import ticking
from tests.support.discord import CHANNEL, GUILD, TOKEN, TRUSTEES, local_discord
from tests.support.history import command


@pytest.fixture
def stand_in(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with local_discord() as discord:
        settings.DISCORD_TOKEN, settings.DISCORD_API = TOKEN, discord.address
        # Unlike a real tick, it lets errors through. The second one posts what the first has brought about.
        discord.settle = lambda: [ticking.send(None) for _ in range(2)]
        yield discord


@pytest.fixture
def discord(stand_in, db):
    """It is connected, and its channel has a 2v2 queue."""
    command("connect_discord", "https://ratings.example.org", "--guild", GUILD, "--trustee-role", TRUSTEES)
    command("add_queue", "2v2", "--side-size", 2, "--channel", CHANNEL)
    return stand_in


@pytest.fixture
def sides(discord):
    """A game is being played, and its message is posted."""
    names = ["Ash", "Birch", "Cedar", "Dune"]
    for name in names:
        discord.type(name, "add")
    discord.settle()
    return discord.sides(discord.latest("Side 1 won"), names)
