import gzip
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from django.conf import settings
from django.templatetags.static import static

from elefrac_admin.web.plotly_script import plotly_script, with_only_lines_and_bars
from elefrac_admin.web.static_files import StaticFile
from tests.support.markup import elements_of

SITE_JS = Path(settings.STATICFILES_DIRS[0], "js/site.js").read_bytes()


def static_addresses(response):
    named = (value or "" for _, attributes in elements_of(response) for value in attributes.values())
    return {address for address in named if address.startswith("/static/")}


def test_the_overviews_files_are_small_and_kept_for_a_year(example_history, staff, client):
    addresses = static_addresses(staff.get("/"))
    answers = [client.get(address, headers={"Accept-Encoding": "gzip, br"}) for address in addresses]

    assert any("plotly" in address for address in addresses)
    assert {answer["Cache-Control"] for answer in answers} == {"public, max-age=31536000, immutable"}
    assert sum(len(answer.getvalue()) for answer in answers) < 500_000


def test_a_page_without_a_chart_names_no_code_for_one(example_history, staff):
    addresses = static_addresses(staff.get("/players/"))
    assert [address for address in addresses if "site." in address]
    assert [address for address in addresses if "plotly" in address or "charts" in address] == []


@pytest.mark.parametrize(
    ("accepted", "is_compressed"),
    [("gzip", True), ("br, gzip;q=0.5", True), ("", False), ("br", False), ("gzip;q=0, br", False)],
)
def test_a_file_is_compressed_for_whoever_accepts_that(client, accepted, is_compressed):
    answer = client.get(static("js/site.js"), headers={"Accept-Encoding": accepted})
    head = client.head(static("js/site.js"), headers={"Accept-Encoding": accepted})
    body = answer.getvalue()

    assert (gzip.decompress(body) if is_compressed else body) == SITE_JS
    assert answer.get("Content-Encoding") == ("gzip" if is_compressed else None)
    assert (answer["Content-Type"], answer["Vary"]) == ("text/javascript; charset=utf-8", "Accept-Encoding")
    assert answer["Content-Length"] == head["Content-Length"] == str(len(body))


def test_a_name_changes_with_the_content():
    assert StaticFile("a.css", b"p {}").hashed_name != StaticFile("a.css", b"b {}").hashed_name


def test_another_process_with_a_folder_of_its_own_gives_the_same_names(tmp_path):
    code = "from django.templatetags.static import static; print(static('plotly.min.js'))"
    env = {"ELEFRAC_DATA_DIR": str(tmp_path), "DJANGO_SETTINGS_MODULE": "elefrac_admin.settings"}
    said = subprocess.check_output(
        [sys.executable, "-c", f"import django; django.setup(); {code}"], env=os.environ | env, text=True
    )
    assert said.strip() == static("plotly.min.js")
    assert [path.name for path in tmp_path.rglob("*plotly*")] == []


@pytest.mark.parametrize("address", ["/static/js/site.js", "/static/js/site.0123456789ab.js"])
def test_another_versions_name_is_answered_and_not_kept(client, address):
    answer = client.get(address)
    assert (answer.getvalue(), answer["Cache-Control"]) == (SITE_JS, "no-cache")


@pytest.mark.parametrize("name", ["", "js/", "js/none.js", "../pyproject.toml", "js/site.js%00"])
def test_nothing_else_is_served(client, db, name):
    assert client.get(f"/static/{name}").status_code == 404


def test_a_file_cannot_be_posted_to(client):
    assert client.post(static("js/site.js")).status_code == 405


def test_plotly_keeps_its_lines_bars_and_licence_and_loses_the_rest():
    script = plotly_script()
    assert b'moduleType:"trace",name:"scatter"' in script
    assert b'moduleType:"trace",name:"bar"' in script
    assert b'moduleType:"trace",name:"choropleth"' not in script
    assert b"Licensed under the MIT license" in script


def test_a_plotly_that_is_laid_out_otherwise_is_served_whole():
    whole = (files("plotly") / "package_data/plotly.min.js").read_bytes()
    bars_not_first = whole.replace(b".register([", b".register([other(),")
    for script in (bars_not_first, b"window.Plotly = {};"):
        assert with_only_lines_and_bars(script) == script
