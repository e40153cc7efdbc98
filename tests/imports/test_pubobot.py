"""The dumps here are made up, after the tables that the bot creates."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from elefrac_admin.jobs.models import Job
from ratings.models import AddedMode, Match, Player
from tests.support.history import HEADER, command, game, import_matches, ratings, work_off_jobs
from tests.support.rollback import rolled_back

pytestmark = pytest.mark.django_db
A, B, C = (str(8894619317271989211 + n) for n in range(3))
DUMP = {
    "qc_matches.csv": "match_id,channel_id,queue_name,at,ranked,winner,alpha_score,beta_score,maps\n"
    '1,7,4v4,1772395200,1,0,1,0,"Arabia\nArena"\n2,7,4v4,1772398800,1,1,2,3,\n3,7,duel,1772402400,1,NULL,0,0,NULL\n'
    "4,7,4v4,1772406000,0,NULL,NULL,NULL,\n5,7,4v4,1772409600,1,0,1,0,\n",
    "qc_player_matches.csv": "match_id,channel_id,user_id,nick,team\n"
    + "".join(f"{n},7,{A},Old,0\n{n},7,{B},Bo,1\n" for n in range(1, 5))
    + f"1,7,{C},Unpicked,NULL\n5,7,{A},Old,0\n",
    "qc_players.csv": f"channel_id,user_id,nick,rating,deviation\n7,{A},Ash,1800,100\n7,{B},Bo,NULL,NULL\n",
    "qc_rating_history.csv": f"channel_id,match_id,user_id,reason\n7,NULL,{A},inactivity rating decay\n"
    f"7,NULL,{B},manual seeding\n7,1,{A},4v4\n",
}


@pytest.fixture
def import_dump(tmp_path):
    def run(*options, **changed):
        for name, content in DUMP.items():
            (tmp_path / name).write_text(changed.get(name.removesuffix(".csv"), str)(content))
        return command("import_pubobot", tmp_path, *options)[1]

    return run


@pytest.fixture
def expected(db):
    with rolled_back():
        import_matches(
            HEADER
            + game("1", A, B, "1772395200")
            + game("2", B, A, "1772398800")
            + game("3", A, B, "1772402400", results=("draw", "draw"))
        )
        return pytest.approx(ratings())


def test_a_dump_gives_the_ratings_of_the_same_matches(expected, import_dump):
    said = import_dump()
    assert ratings() == expected
    assert list(
        Match.objects.order_by("external_id").values_list("mode", "winner", "team_1_score", "map")
    ) == [
        ("4v4", 1, None, "Arabia, Arena"),
        ("4v4", 2, 2, ""),
        ("duel", 0, None, ""),
        ("4v4", None, None, ""),
        ("4v4", 1, None, ""),
    ]
    assert set(Player.objects.values_list("name", "discord_id")) == {("Ash", A), ("Bo", B)}
    assert "uneven sides, as after a player's reset in the bot: 1 (5)" in said
    assert "Not carried: 1 manual rating change, 1 step of decay." in said
    assert "0 new, 5 already stored" in import_dump()


def test_a_forks_columns_and_a_mapped_queue(expected, import_dump):
    def fork(_):
        return (
            "Match_ID;when;queue;winner_team\n1;2026-03-01 20:00:00;4v4;0\n2;2026-03-01 "
            "21:00:00;4v4;1\n3;2026-03-01 22:00:00;4v4;NULL\n"
        )

    import_dump("--column", "at=when", "--value", "4V4=team_clash", qc_matches=fork)
    assert ratings() == expected
    assert not AddedMode.objects.exists()


def test_an_id_that_the_two_tables_spell_differently_is_named_in_both_spellings(import_dump):
    said = import_dump(qc_matches=lambda text: text.replace("\n2,7,", "\n2.0,7,"))
    assert "Matches with no players, which were left out: 1 (2.0)." in said
    assert "Ids in qc_player_matches.csv that are not in qc_matches.csv, and were left out: 1 (2)." in said


def test_matches_that_have_changed_or_gone_are_reported(import_dump):
    import_dump()
    before = ratings()
    said = import_dump(qc_matches=lambda text: text.replace("1,1,2,3", "1,0,3,2").partition("5,7,")[0])
    assert "changed in the bot, and stay as they were stored: 1 (2)" in said
    assert "gone from the bot, and stay here until you void them: 1 (5)" in said
    assert ratings() == before


def test_several_communities_must_be_told_apart(import_dump):
    def two(text):
        return text.replace("2,7,4v4", "2,8,4v4")

    with pytest.raises(CommandError, match=r"7 \(matches: 4\), 8 \(matches: 1\). Choose with --channel"):
        import_dump(qc_matches=two)
    assert "1 new" in import_dump("--channel", "8", qc_matches=two)
    assert "4 new" in import_dump("--channel", "8", "--channel", "7", qc_matches=two)


def upload_zip(admin, files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(f"dump/{name}", text)
    admin.post("/jobs/new/import_matches/", {"file": SimpleUploadedFile("dump.zip", content.getvalue())})
    work_off_jobs()
    return Job.objects.get(kind="import_pubobot")


def test_the_page_takes_a_zip(expected, admin):
    admin.post(f"/jobs/{upload_zip(admin, DUMP).pk}/apply/")
    work_off_jobs()
    assert ratings() == expected


def test_a_zip_that_unpacks_to_too_much_is_refused(admin):
    assert "Unpack it" in upload_zip(admin, DUMP | {"qc_players.csv": "0" * (60 << 20)}).error
