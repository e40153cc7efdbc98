"""The dumps here are made up, after the tables that the bot creates."""

import pytest
from django.core.management import CommandError

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.jobs.models import Job
from ratings.models import AddedMode, Match, Player
from tests.support.dumps import DUMP, A, B, write_dump, zipped
from tests.support.history import HEADER, command, game, import_matches, ratings, work_off_jobs
from tests.support.rollback import rolled_back

pytestmark = pytest.mark.django_db


@pytest.fixture
def import_dump(tmp_path):
    def run(*options, **changed):
        return command("import_pubobot", write_dump(tmp_path, **changed), *options)[1]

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


def with_the_draw(history):
    return f"{history}7,3,{A},duel\n"


def unmarked(_):
    """Matches 3 and 4 have no winner, and there is no column ranked."""
    return "match_id,at,queue_name,winner\n1,1772395200,4v4,0\n3,1772402400,4v4,NULL\n4,1772406000,4v4,NULL\n"


def all_ranked(_):
    """This stores what version 0.2 made of `unmarked`."""
    header, *rows = unmarked(_).splitlines()
    return "\n".join([f"{header},ranked", *(f"{row},1" for row in rows), ""])


def winners():
    return dict(Match.objects.values_list("external_id", "winner"))


def test_with_no_ranked_column_a_draw_is_a_match_that_the_bot_rated(import_dump):
    said = import_dump(qc_matches=unmarked, qc_rating_history=None)
    assert winners() == {"1": 1, "3": None, "4": None}
    assert "no result: 2 (3, 4). The dump has no column ranked, and only qc_rating_history.csv" in said
    said = import_dump(qc_matches=unmarked, qc_rating_history=with_the_draw)
    assert winners() == {"1": 1, "3": 0, "4": None}
    assert "which have no result: 1 (4)" in said


def test_draws_that_are_stored_stay_and_are_named_until_they_are_put_right(import_dump):
    import_dump(qc_matches=all_ranked)
    before, dump = ratings(), {"qc_matches": unmarked, "qc_rating_history": with_the_draw}
    said = import_dump(**dump)
    assert "3 matches: 0 new, 3 already stored." in said
    assert "stay stored as draws, though this dump gives them no result: 1 (4)" in said
    assert "changed in the bot" not in said
    assert ratings() == before

    with rolled_back():
        command("void_match", "4", "--reason", "It was no draw")
        assert "stored as draws" not in import_dump(**dump)
    for _ in range(2):
        command("undo_import", "--reason", "One was no draw")
    import_dump(**dump)
    assert winners() == {"1": 1, "3": 0, "4": None}


def test_the_audit_log_names_the_file_and_its_new_modes(import_dump, tmp_path):
    command("add_mode", "Duel")
    import_dump()
    import_dump()
    entry = AuditEntry.objects.get(action="Imported matches")
    assert entry.detail == f"From {tmp_path.name}, which added these modes: 4v4."


def test_a_dump_with_too_many_queues_is_refused(import_dump):
    def queues(count):
        rows = "".join(f"{n},{1772395200 + n},queue {n},0\n" for n in range(count))
        return lambda _: f"match_id,at,queue_name,winner\n{rows}"

    with pytest.raises(CommandError, match="at most 100 modes"):
        import_dump(qc_matches=queues(101))
    assert not AddedMode.objects.exists()
    import_dump(qc_matches=queues(100))
    assert AddedMode.objects.count() == 100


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

    options = "--column", "at=when", "--value", "4V4=team_clash"
    import_dump(*options, qc_matches=fork, qc_rating_history=with_the_draw)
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
    admin.post("/jobs/new/import_matches/", {"file": zipped(files)})
    work_off_jobs()
    return Job.objects.get(kind="import_pubobot")


def test_the_page_takes_a_zip(expected, admin):
    admin.post(f"/jobs/{upload_zip(admin, DUMP).pk}/apply/")
    work_off_jobs()
    assert ratings() == expected


def test_a_zip_that_unpacks_to_too_much_is_refused(admin):
    assert "Unpack it" in upload_zip(admin, DUMP | {"qc_players.csv": "0" * (60 << 20)}).error
