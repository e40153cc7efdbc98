import shlex

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from elefrac_admin.jobs.models import Job
from elefrac_admin.tablefile.source import Source
from ratings.models import Match
from tests.support.history import command, import_matches, ratings, work_off_jobs
from tests.support.pages import text_of
from tests.support.rollback import rolled_back

SHEET = (
    "Fecha;Azules;Rojos;Ganador;Formato\n13/03/2026;a, b;c, d;Azules;2v2\n14/03/2026;a, c;b, "
    "d;Empate;2v2\n15/03/2026;a, b;a, =d;Rojos;2v2\n"
)


def follow(admin, response):
    work_off_jobs()
    return admin.get(response.url, follow=True)


def upload(admin, content):
    return follow(
        admin,
        admin.post("/jobs/new/import_matches/", {"file": SimpleUploadedFile("liga.csv", content.encode())}),
    )


def send(admin, page, **changes):
    sent = {field.name: field.value() for field in page.context["form"] if field.value()} | changes
    response = admin.post(page.request["PATH_INFO"], sent)
    return follow(admin, response) if response.status_code == 302 else response


def apply(admin, preview):
    return follow(admin, admin.post(f"/jobs/{preview.context['job'].pk}/apply/"))


def test_a_sheet_is_mapped_once_and_the_command_does_the_same(admin):
    page = upload(admin, SHEET)
    assert "a row for each match" in text_of(page)
    page = send(admin, page, **{"column-4": "mode"})
    assert "Those columns hold other words" in text_of(page)
    preview = send(admin, page)
    assert "from 13 Mar 2026 to 14 Mar 2026, with 4 players and 1 draw" in text_of(preview)
    assert "Row 4, column team_1, 'a': this player is in the match twice" in text_of(preview)
    download = b"".join(admin.get(f"/imports/job/{preview.context['job'].pk}/left-out.csv")).decode()
    assert download.splitlines()[1].endswith('15/03/2026,"a, b","a, =d",Rojos,2v2')
    assert not Match.objects.exists()

    with rolled_back():
        import_matches(
            SHEET, *shlex.split(Source(**preview.context["job"].parameters["source"]).as_arguments())[1:]
        )
        by_command = ratings()
    apply(admin, preview)
    assert ratings() == by_command != {}
    assert set(Match.objects.values_list("mode", "winner")) == {("2v2", 1), ("2v2", 0)}

    assert "1 new, 2 already stored" in text_of(upload(admin, SHEET + "16/03/2026;a;b;Rojos;2v2\n"))
    command("undo_import", "--reason", "Wrong")
    assert "Check our guesses" in text_of(upload(admin, SHEET))


@pytest.mark.parametrize(
    ("content", "proposed"),
    [
        (
            "When,Blue 1,Blue 2,Red 1,Red 2,Goals B,Goals R\n2026-03-01,a,b,c,d,3,1\n",
            "played_at team_1 team_1 team_2 team_2 team_1_score team_2_score",
        ),
        ("Päivä,Koti,Vieras,Voittaja\n1.3.2026,a; b,c; d,Koti\n", "played_at team_1 team_2 winner"),
        (
            "Game,Date,Player,Side,Won,Kills\n1,2026-03-01,a,0,yes,3\n1,2026-03-01,b,1,no,1\n",
            "match_id played_at player_id team result exiles",
        ),
    ],
)
def test_the_proposal_is_enough_for_common_layouts(admin, content, proposed):
    page = upload(admin, content)
    assert [field.value() for _, field in page.context["form"].columns] == proposed.split()
    apply(admin, send(admin, page))
    assert Match.objects.get().winner == 1


def test_a_mapping_that_cannot_work_says_why(admin):
    page = upload(admin, SHEET)
    assert "Say which column holds played_at" in text_of(send(admin, page, **{"column-0": ""}))
    assert "has no player_id" in text_of(send(admin, page, **{"column-4": "player_id"}))
    assert not Job.objects.filter(kind="import_matches").exists()


def test_a_refused_file_of_our_own_can_be_mapped_or_trimmed(admin):
    rows = "match_id,played_at,mode,player_id,team,result\n" + "".join(
        f"{mode},2026-03-01,{mode},{line}\n"
        for mode in ("dominion", "4v4")
        for line in ("a,1,win", "b,2,loss")
    )
    again = f"/imports/job/{upload(admin, rows).context['job'].pk}/again/"
    assert "1 new" in text_of(follow(admin, admin.post(again, {"action": "skip"})))
    assert "2 new" in text_of(send(admin, follow(admin, admin.post(again, {"action": "map"}))))


def answer(admin, page, action):
    assert f'value="{action}"' in page.content.decode()
    return follow(admin, admin.post(f"/imports/job/{page.context['job'].pk}/again/", {"action": action}))


@pytest.mark.parametrize(
    ("action", "reading"),
    [
        ("one-name", "“Keller, Anna” beat “Meier, Jan”"),
        ("several-names", "Keller and Anna beat Meier and Jan"),
    ],
)
def test_the_page_asks_about_names_and_remembers_the_answer(admin, action, reading):
    content = 'played_at,mode,winners,losers\n2026-01-05,dominion,"Keller, Anna","Meier, Jan"\n'
    preview = answer(admin, upload(admin, content), action)
    assert reading in text_of(preview)
    apply(admin, preview)
    grown = content + '2026-01-06,dominion,"Roth, Eva","Lang, Udo"\n'
    assert "1 new, 1 already stored" in text_of(upload(admin, grown))


def test_a_sheet_with_no_dates_is_proposed_in_order(admin):
    page = upload(admin, "Winner,Loser\nAda,Bo\nBo,Cy\n")
    assert "Ada beat Bo, on an unknown date" in text_of(send(admin, page))


def test_columns_with_one_title_are_mapped_by_position(admin):
    page = upload(admin, "Date,Player,Score,Player,Score\n2026-01-05,Ada,1,Bo,3\n")
    assert "Bo beat Ada, 3-1, on 5 January 2026" in text_of(send(admin, page))


def test_the_page_offers_to_read_a_sheet_again_and_applies_that_once(admin):
    content = "played_at,mode,winners,losers\n2026-01-05 20:00,dominion,Ada,Bo\n"
    apply(admin, upload(admin, content))
    sent = {"file": SimpleUploadedFile("liga.csv", content.encode()), "time_zone": "Europe/Berlin"}
    offer = follow(admin, admin.post("/jobs/new/import_matches/", sent))
    address = f"/corrections/read-again/{offer.context['job'].pk}/"
    assert address in offer.content.decode()
    assert "at 2026-01-05 19:00:00 UTC and not 2026-01-05 20:00:00 UTC" in text_of(offer)
    preview, in_another_tab = (follow(admin, admin.post(address)) for _ in range(2))
    assert "1 stored match read again" in text_of(preview)
    assert Match.objects.get().played_at.hour == 20
    apply(admin, preview)
    assert "No stored row would be read differently" in text_of(apply(admin, in_another_tab))
    assert Match.objects.get().played_at.hour == 19
