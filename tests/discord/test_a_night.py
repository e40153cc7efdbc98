"""A whole night, through a real `serve` and the stand-in."""

import csv
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psycopg
import pytest

from tests.support.discord import CHANNEL, GUILD, TOKEN, user_id
from tests.support.history import HEADER, MINUTE, game
from tests.support.sites import COMMAND, Site, wait_for

NAMES = ["Ash", "Birch", "Cedar", "Dune", "Elm", "Fir", "Gale", "Hazel", "Iris", "Juniper", "Kale", "Larch"]


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request, tmp_path, stand_in):
    with Site(tmp_path, distributed=request.param != "sqlite") as site:
        site.env |= {"ELEFRAC_DISCORD_TOKEN": TOKEN, "ELEFRAC_DISCORD_API": stand_in.address}
        yield site


def set_back(site, table, column, **span):
    """Moves a stored time into the past, in place of waiting for it."""
    moment = f"{datetime.now(UTC) - timedelta(**span):%Y-%m-%d %H:%M:%S}" + "+00" * site.distributed
    site.sql(f"UPDATE matchmaking_{table} SET {column} = '{moment}' WHERE {column} IS NOT NULL RETURNING 1")


@contextmanager
def killed(site):
    site.server.kill()
    site.server.wait()
    yield
    site.server = site.start("again", [*COMMAND, "serve", "--port", site.url.rpartition(":")[2]])
    wait_for(lambda: site._answers("again"))


@contextmanager
def nothing_can_be_written(site):
    """A long import or a recalculation does this, though never for so long."""
    if site.distributed:
        with psycopg.connect(site.env["DATABASE_URL"]) as database:
            database.execute("LOCK matchmaking_interaction IN EXCLUSIVE MODE")
            yield
    else:
        with closing(sqlite3.connect(site.sqlite_file, 60, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            yield


def as_staff(site, password):
    """Returns a function that sends a form from one of the site's pages."""
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def send(page, address, **fields):
        shown = browser.open(site.url + page).read().decode()
        fields["csrfmiddlewaretoken"] = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', shown)[1]
        return browser.open(site.url + address, urlencode(fields).encode()).read().decode()

    send("/login/", "/login/", username="admin", password=password)
    return send


@pytest.mark.longest
def test_a_night(site, stand_in):
    discord, history = stand_in, site.folder / "history.csv"
    ids = list(map(user_id, NAMES))
    history.write_text(
        HEADER + "".join(game(f"old{n}", ids[n % 5], ids[5 + n % 7], n * MINUTE) for n in range(23))
    )
    site.run("import_matches", history)
    password = site.add_admin()
    site.serve()
    discord.site = site.url
    assert "permissions=3072" in site.run("connect_discord", site.url, "--guild", GUILD).stdout
    site.run("add_queue", "5v5", "--side-size", 5, "--channel", CHANNEL)

    def said_to(interaction):
        """A busy machine may put any answer off."""
        answer = discord.text_of(discord.send(interaction))
        return (
            answer
            if isinstance(answer, str)
            else wait_for(lambda: discord.follow_ups.get(interaction["token"]))
        )

    def timed(interaction):
        start = time.monotonic()
        return discord.send(interaction)["type"], time.monotonic() - start

    # Twelve press Join at once, while the database takes no write. Each is answered in time.
    wait_for(lambda: discord.latest("Join"))
    presses = [discord.pressing(name, "Join") for name in NAMES]
    with nothing_can_be_written(site), ThreadPoolExecutor(len(NAMES)) as crowd:
        kinds, seconds = zip(*crowd.map(timed, presses), strict=True)
    assert (set(kinds), max(seconds) < 3) == ({5}, True)
    wait_for(
        lambda: (
            len(discord.follow_ups) == 12 and discord.in_channel("has 2 of 10") and discord.latest("Reroll")
        )
    )
    (first_game,) = discord.in_channel("Side 1:")
    sides = discord.sides(first_game, NAMES)
    substitute, waiter = (name for name in NAMES if name not in sides[0] + sides[1])
    assert list(map(len, sides)) == [5, 5]

    # Someone drops out. The winners report, and the site is killed before their word counts.
    said_to(discord.command(substitute, "sub", player=user_id(sides[0][0])))
    said_to(discord.pressing(sides[0][0], "Accept", wait_for(lambda: discord.latest("Accept"))))
    wait_for(lambda: user_id(substitute) in first_game["content"])
    assert "as soon as the other side agrees" in said_to(
        discord.command(substitute, "report", result="won", score="7-4")
    )
    with killed(site):
        set_back(site, "claim", "counts_at", seconds=1)
    wait_for(lambda: "**Side 1 won**, 7 to 4" in first_game["content"])

    # The next list fills. Whoever has waited since the first game misses the check, across another restart.
    set_back(site, "signup", "seen_at", minutes=20)
    for name in [*sides[1], *sides[0]]:
        said_to(discord.command(name, "add"))
    assert wait_for(lambda: discord.latest("Ready"))["pinged"] == [user_id(waiter)]
    with killed(site):
        set_back(site, "pickup", "ready_by", seconds=1)
    wait_for(lambda: len(discord.in_channel("Side 1:")) == 2)
    assert user_id(waiter) not in discord.in_channel("Side 1:")[1]["content"]

    # A loser complains, and gets the moderator's answer. A void shows in the game's message.
    loser = sides[1][0]
    said_to(discord.command(loser, "complain", category="unfair_teams", text="They had the best two"))
    ((complaint,),) = site.sql("SELECT id FROM matchmaking_note WHERE kind = 'complaint'")
    send = as_staff(site, password)
    offered = re.search(
        r'<textarea id="reply[^>]*>(.*?)</textarea>', send("/cases/1/", "/cases/1/act/", action="take")
    )[1]
    send("/cases/1/", "/cases/1/reply/", to=complaint, text=offered)
    assert (
        "Thanks for telling us" in wait_for(lambda: discord.in_channel(channel=user_id(loser)))[0]["content"]
    )
    assert "games, with" in said_to(discord.command(loser, "stats"))
    assert "The most wins" in said_to(discord.command(loser, "top", period="ever"))
    rated = list(csv.DictReader(site.run("export_ratings").stdout.splitlines()))
    assert (len(rated), sum(int(row["matches"]) for row in rated)) == (12, 2 * 23 + 10)
    site.run("void_match", "pickup-1", "--reason", "Simulated")
    wait_for(lambda: "voided" in first_game["content"])

    # Without ids and times, no message has a number that could be a rating, an RD, a gap or a chance.
    everything = re.sub(r"<@\d+>|<t:\d+:R>|\d{20}", "", "\n".join(discord.said))
    assert not re.search(r"\d{3}|\d\.\d|%|rating|tier|chance|\bgap|\brd\b", everything, re.IGNORECASE)
    assert max(map(int, re.findall(r"\d+", everything))) <= 10
    assert TOKEN not in site.log("serve") + site.log("again")
