import csv
import io
import logging
import re
from collections import Counter

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db.models import CharField, TextField, Value
from django.db.models.functions import Replace
from django.http import HttpResponse
from django.template import Context, Template
from django.urls import resolve
from hypothesis import example, given
from hypothesis import strategies as st

from elefrac_admin.models import UploadPiece
from elefrac_admin.tablefile.writing import csv_lines, unescaped
from elefrac_admin.web.text_direction import text_direction_middleware
from matchmaking.models import Case
from tests.support.game_server import GameServer, result_body
from tests.support.history import command, import_players, work_off_jobs
from tests.support.markup import assert_no_inline_script, elements_of
from tests.support.pages import text_of

# It breaks out of an attribute, a script and a text box, and is a formula under either separator.
NAME = """=1"'></script></textarea></title><blink onclick=x>;@SUM(1)"""
FIELDS = r'(?s)value="[^"]*"|<textarea.*?</textarea>'
awkward_text = st.text("=+-@＝'\",;\t\r\n a")


def formulas_in(text):
    """The cells that a spreadsheet would run, whichever separator it expects. Numbers are safe."""
    return [
        cell
        for separator in ",;\t"
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        for cell in row
        if cell.lstrip().startswith(tuple("=+-@＝")) and not re.fullmatch(r"-[\d.]+", cell)
    ]


@given(awkward_text)
@example("a;=1+1")
@example("a\r=1+1")
def test_no_text_is_exported_as_a_formula_or_breaks_its_row(text):
    written = "".join(csv_lines([[text, "b"]]))
    assert formulas_in(written) == []
    assert [len(row) for row in csv.reader(io.StringIO(written, newline=""))] == [2]


@given(awkward_text.filter(lambda text: "\r" not in text))
@example("'=1")
def test_exported_text_reads_back_the_same(text):
    (row,) = csv.reader(csv_lines([[text, -1]]))
    assert [unescaped(cell) for cell in row] == [text, "-1"]


@pytest.fixture
def awkward_site(admin):
    """Every kind of name and note that the site takes is `NAME`."""
    server = GameServer(command("create_api_key", NAME)[0].strip())
    ids = [f"{NAME}{number}" for number in range(4)]
    details = [{"player_id": one, "player_name": one, "discord_id": one, "tier": "A"} for one in ids]
    server.call("players", {"players": details})
    for match_id in (NAME, f"{NAME}held"):
        server.call("lobbies", {"match_id": match_id, "mode": "dominion", "parties": [ids[:2], ids[2:]]})
    result = result_body(NAME, "a b", "c d")
    for line, one in zip(result["players"], ids, strict=True):
        line |= {"player_id": one, "party_id": one, "class": one}
    kill = {"killed_at": result["played_at"], "killer_id": ids[0], "victim_id": ids[2], "weapon": NAME}
    server.call("results", result | {"kills": [kill]})
    server.result(f"{NAME}held", "w x", "y z")
    server.call("pickups/add", {"player_id": ids[0], "queue": NAME})
    command("recalculate", "--reason", NAME)
    server.result(f"{NAME}void", "e", "f", minute=500)
    command("void_match", f"{NAME}void", "--reason", NAME)
    Case.objects.create(match_id=NAME, category="other")
    upload = SimpleUploadedFile(
        "=<blink>.csv", "".join(csv_lines([["player_id", NAME], ["a", "b"]])).encode()
    )
    admin.post("/jobs/new/import_players/", {"file": upload, "reason": NAME})
    work_off_jobs()


def store_an_override_in_every_name():
    """Straight into the tables, where earlier versions have left such names."""
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, CharField | TextField):
                turned = Replace(field.name, Value("blink"), Value("blink\u202e"), output_field=TextField())
                model._base_manager.update(**{field.name: turned})


def test_names_are_text_on_every_page_and_in_every_download(awkward_site, admin):
    store_an_override_in_every_name()
    waiting, visits, showed_the_name = ["/", "/search/?q=blink"], Counter(), set()
    for address in waiting:
        path = address.partition("?")[0]
        kind = (resolve(path).view_name, "export=csv" in address)
        visits[kind] += 1
        if visits[kind] > (3 if re.search(r"\d/$", path) else 1):
            continue
        response = admin.get(address)
        assert_no_inline_script(response)
        if response.streaming:
            content = response.getvalue().decode("utf-8-sig")
            assert formulas_in(content) == [], address
            assert re.fullmatch(r'attachment; filename="[\w-]+\.csv"', response["Content-Disposition"])
        else:
            content = response.content.decode()
            assert "\u202e" not in re.sub(FIELDS, "", content).replace(r"\u202e", "\u202e"), address
        if "blink" in content.lower():
            showed_the_name.add(kind)
        for tag, attributes in elements_of(response):
            assert tag != "blink", address
            link = attributes.get("href", "").partition("#")[0] if tag == "a" else ""
            if "export=csv" in link or (link.startswith("/") and "?" not in link):
                link = path + link if link.startswith("?") else link
                waiting += [link] if link not in waiting else []
    assert len(showed_the_name) >= 20
    assert sum(is_download for _, is_download in showed_the_name) >= 4
    assert formulas_in(command("export_ratings")[0] + command("export_kill_skill")[0]) == []


@pytest.mark.parametrize("character", ["\n", "\r", "\x00", "\x1b", "\x85"])
def test_an_id_with_a_control_character_is_refused_without_echoing_it(server, character):
    name = f"a{character}b"
    assert server.post("players", {"players": [{"player_id": name}]}).status_code == 422
    with pytest.raises(CommandError, match="no control characters") as refusal:
        import_players(f'player_id,player_name\n"{name}",Ash\n')
    assert name not in str(refusal.value)


@pytest.mark.parametrize("control", "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u200f\u061c")
def test_a_page_shows_no_direction_control_but_its_forms_send_them_back(control):
    def page(shown, in_fields):
        template = Template(
            '<p title="{{ shown }}">{{ shown }} won</p>{{ shown|json_script }}'
            '<input value="{{ in_fields }}"><textarea>{{ in_fields }}</textarea>{{ shown }}'
        )
        return HttpResponse(template.render(Context({"shown": shown, "in_fields": in_fields})))

    plain = ' value="שלום \\u202e'
    name = f"{plain}{control}"
    response = text_direction_middleware(lambda request: page(name, name))(None)
    assert response.text == page(plain, name).text


def test_a_files_header_cannot_send_the_terminal_an_escape_code(db):
    assert r"Ignored unknown columns: a\x1b[2J\x00b." in import_players("player_id,a\x1b[2J\x00b\np,1\n")


def test_an_uploads_name_never_reaches_the_disk(admin):
    part = "Content-Disposition: form-data; name=file; filename*=UTF-8''..%2F%3Cb%3E%0A%1B%00x.csv"
    body = f"--cut\r\n{part}\r\n\r\nplayer_id,mage_rank\na,high\n\r\n--cut--\r\n"
    job = admin.generic("POST", "/jobs/new/import_players/", body, "multipart/form-data; boundary=cut").url
    assert re.fullmatch("[0-9a-f]{64}", UploadPiece.objects.get().digest)
    work_off_jobs()
    assert "<b>x.csv has 1 error" in text_of(admin.get(job))


def test_a_name_cannot_forge_a_log_entry(monkeypatch):
    forged = "Åsa\n2026-03-01 ERROR forged\r\x1b[2J\u2028\u202e"
    monkeypatch.setattr(logging.root.handlers[0], "stream", log := io.StringIO())
    logging.getLogger("matchmaking").error("%s failed", forged, exc_info=ValueError(forged))
    first, *others = log.getvalue().splitlines()
    assert first.endswith("ERROR matchmaking: Åsa")
    assert [line[:4] for line in others] == ["    "] * 3
    assert others[0].endswith(r"forged\r\x1b[2J\u2028\u202e failed")
