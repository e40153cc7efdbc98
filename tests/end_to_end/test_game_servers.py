import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

from tests.support.game_server import body_of
from tests.support.history import as_file, simulated
from tests.support.sites import POSTGRESQL, Site, free_port, wait_for

DOCS = Path(__file__).parents[2] / "docs"
IN_A_YEAR = ("--as-of", "2027-03-01")


def run(site, *command, **env):
    done = subprocess.run(
        command, env=site.env | env | {"no_proxy": "127.0.0.1"}, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.longest
@pytest.mark.database
def test_eight_clients_send_shuffled_results_twice_and_lose_nothing(tmp_path, local_site):
    count = int(os.environ.get("ELEFRAC_TEST_RESULTS") or 2000)
    reports = [match.report for match in simulated(players=150, matches=count, days=60)]
    bodies = [json.dumps(body_of(report)) for report in reports] * 2
    Random(1).shuffle(bodies)
    (clean := tmp_path / "clean.csv").write_text(as_file(reports))
    local_site.run("import_matches", clean)

    with Site(tmp_path / "busy", distributed=bool(POSTGRESQL)) as site:
        headers = {"Authorization": f"Bearer {site.run('create_api_key', 'load').stdout.strip()}"}
        site.serve()

        def client(share):
            answers = Counter()
            with closing(HTTPConnection(site.url.removeprefix("http://"), timeout=120)) as connection:
                for body in share:
                    connection.request("POST", "/api/v1/results", body, headers)
                    answer = connection.getresponse()
                    answers[answer.status, json.load(answer).get("status")] += 1
            return answers

        with ThreadPoolExecutor(8) as pool:
            answers = sum(pool.map(client, [bodies[start::8] for start in range(8)]), Counter())

        assert answers == {(200, "accepted"): count, (200, "duplicate"): count}
        wait_for(lambda: not site.sql("SELECT 1 FROM ratings_stalemark"))
        assert not site.sql("SELECT 1 FROM jobs_job WHERE status = 'failed'")
        assert (
            site.run("export_ratings", *IN_A_YEAR).stdout
            == local_site.run("export_ratings", *IN_A_YEAR).stdout
        )


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("bash")), reason="needs curl and bash")
def test_the_walk_through_and_the_python_example_work_as_written(local_site):
    key = local_site.run("create_api_key", "docs", "--powers", "results,teams,players,ratings").stdout.strip()
    local_site.serve()

    guides = (DOCS / "api.md").read_text() + (DOCS / "backend.md").read_text()
    steps = re.findall(r"```sh\n(curl [^`]*?)\n# ([^\n]*)\n```", guides)
    assert len(steps) == 12
    for command, answer in steps:
        assert json.loads(run(local_site, "bash", "-c", command, SITE=local_site.url, KEY=key)) == json.loads(
            answer
        )

    assert "agrees with us, within half a point, on the 4 ratings" in local_site.run("compare_backend").stdout

    (example,) = re.findall(r"```python\n(.*?)```", guides, re.DOTALL)
    example = (
        f"import os; os.chdir({str(local_site.folder)!r}); site, key = {local_site.url!r}, {key!r}\n{example}"
    )
    example += "print(ratings['ivy'], client.call('players/gorse')['matches'])"
    assert (
        run(local_site, sys.executable, "-B", "-c", example, PYTHONPATH=str(DOCS / "examples"))
        == "1078.801717 1\n"
    )
    assert "'accepted'" in run(
        local_site,
        sys.executable,
        DOCS / "examples/game_server.py",
        local_site.url,
        key,
        local_site.folder / "outbox",
    )
    assert "'accepted'" in run(local_site, sys.executable, DOCS / "examples/smallest.py", local_site.url, key)


def test_the_example_client_keeps_results_through_an_outage_and_a_restart(local_site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    client_class, outbox = (
        runpy.run_path(str(DOCS / "examples/game_server.py"))["Client"],
        local_site.folder / "outbox",
    )
    key = local_site.run("create_api_key", "bot").stdout.strip()
    offline = client_class(f"http://127.0.0.1:{free_port()}", key, outbox, tries=1)
    lobby = offline.form_lobby("dominion", [["a"], ["b"]])
    assert (lobby["team_1"], offline.report(lobby, "dominion", 1)) == (["a"], [])

    royale = offline.form_lobby("battle_royale", [[f"r{n}", f"s{n}"] for n in range(24)])
    royale = offline.substitute(offline.join(royale, ["late"]), "r0", "sub")
    alone = offline.form_lobby("dominion", [["x", "y"]])
    assert (royale["team_1"], alone["team_1"]) == (None, None)

    local_site.serve()
    assert client_class(local_site.url, "a revoked key", outbox, tries=1).send_waiting() == []
    client = client_class(local_site.url, key, outbox)
    assert [receipt["status"] for receipt in client.send_waiting()] == ["accepted"]
    assert client.call("players/a")["wins"] == 1

    lobby = client.form_lobby("dominion", [["a"], ["b"], ["c"], ["d"], ["e"]])
    lobby = client.reroll(client.substitute(client.leave(lobby, ["e"]), "d", "f"), attempt=1)
    assert sorted(lobby["team_1"] + lobby["team_2"]) == ["a", "b", "c", "f"]
    assert [receipt["status"] for receipt in client.report(lobby, "dominion", "draw")] == ["accepted"]
    placed = {who: {"placement": 1 if who == "sub" else 2} for party in royale["parties"] for who in party}
    assert [receipt["status"] for receipt in client.report(royale, "battle_royale", None, placed)] == [
        "accepted"
    ]
    assert (len(placed), client.call("players/sub")["wins"], client.join(alone, ["z"])["team_1"]) == (
        49,
        1,
        None,
    )

    duel = client.join(offline.leave(client.form_lobby("dominion", [["a"], ["b"]]), ["b"]), ["c"])
    on_site = client.call(f"lobbies/{duel['match_id']}")
    assert (
        sorted([duel["team_1"], duel["team_2"]])
        == sorted([on_site["team_1"], on_site["team_2"]])
        == [["a"], ["c"]]
    )
    assert client.cancel(client.form_lobby("dominion", [["a"], ["b"]]))["state"] == "cancelled"
    assert list(outbox.iterdir()) == []


def test_an_admin_clears_the_demos_inbox_and_reads_the_api_reference(page, demo):
    page.get_by_role("link", name="Held 2").click()
    page.get_by_role("radio").first.check()
    page.get_by_role("button", name="File", exact=True).first.click()
    expect(page.get_by_text("Filed 1 result.")).to_be_visible()
    page.get_by_role("button", name="Discard", exact=True).click()
    expect(page.get_by_text("Nothing is held")).to_be_visible()

    page.get_by_role("link", name="Can be undone 3").click()
    page.get_by_label("Tick all").check()
    page.get_by_role("button", name="Undo ticked").click()
    expect(page.get_by_text("Put back 3 results.")).to_be_visible()

    page.get_by_role("link", name="Servers").click()
    page.get_by_role("link", name="API reference").click()
    expect(page.get_by_text("/api/v1/results")).to_be_visible()
