"""An import is stored in parts, and nobody sees any of it before all of it."""

import pytest
from django.core.management import CommandError
from pytest import approx

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.source import Source
from matchmaking.imports import importing
from matchmaking.imports.opening import open_history
from matchmaking.models import ReceivedResult
from matchmaking.results import intake
from ratings.matches.staging import discard_abandoned_imports
from ratings.models import Match, MatchImport, Participant, Player, PlayerName
from tests.support.history import HEADER, MINUTE, T0, command, game, import_matches, ratings, roster
from tests.support.pages import text_of

FILE = HEADER + "".join(game(f"m{n}", "a", f"new{n}", n * MINUTE) for n in range(6))


@pytest.fixture
def import_while(db, tmp_path, monkeypatch):
    """Imports a file two matches at a time, and calls `meanwhile` after the first two."""
    monkeypatch.setattr("elefrac_admin.tablefile.grouping.KEYS_PER_BLOCK", 2)

    def run(content, meanwhile):
        def progress(stage, done=0, total=None):
            if (stage, done) == ("Storing matches", 2):
                assert Match.with_hidden.count() > Match.objects.count()
                meanwhile()

        (tmp_path / "file.csv").write_text(content)
        source = Source(str(tmp_path / "file.csv"))
        return importing.import_history(
            open_history(source, progress), source, progress, preview=False, basis=None
        )

    return run


def test_no_page_export_or_check_sees_a_part_of_it(import_while, staff):
    import_matches(HEADER + game("old", "a", "b", -MINUTE))
    page = Player.objects.get(external_id="a").get_absolute_url()

    def seen():
        pages = [text_of(staff.get(address)) for address in (page, "/matches/", "/search/?q=new")]
        return pages, ratings(), command("verify")[1]

    before, during = seen(), []
    import_while(FILE, lambda: during.append(seen()))
    assert during == [before]
    assert "8 players and 7 matches are right" in command("verify")[1]


def test_a_refused_file_leaves_only_the_player_whom_a_server_has_claimed(import_while, server):
    with pytest.raises(Refusal, match="already in the match"):
        import_while(FILE + game("bad", "a", "a"), lambda: server.result("live", "new0", "c"))
    assert ratings() == approx({"new0": 1078.80, "c": 921.20}, abs=0.005)
    assert (Match.with_hidden.count(), Participant.objects.count(), Player.with_hidden.count()) == (1, 2, 2)
    assert not MatchImport.objects.exists()


def test_a_result_for_a_staged_match_waits_and_then_is_a_duplicate(import_while, server, monkeypatch):
    import_while(FILE, lambda: server.result("m0", "a", "new0", minute=0))
    assert ReceivedResult.objects.get().status == "pending"
    monkeypatch.setattr(intake, "ABANDONED_AFTER", -MINUTE)
    intake.file_abandoned_results()
    assert ReceivedResult.objects.get().status == "duplicate"
    assert "7 players and 6 matches are right" in command("verify")[1]


def test_a_roster_that_is_completed_meanwhile_is_not_replaced(import_while, server):
    import_matches(HEADER + roster("m0", "a", "new0"))
    with pytest.raises(Refusal, match="m0 has changed meanwhile"):
        import_while(FILE, lambda: server.result("m0", "new0", "a"))
    assert ratings() == approx({"new0": 1078.80, "a": 921.20}, abs=0.005)


def test_a_merge_waits_for_the_import(import_while, monkeypatch):
    import_matches(HEADER + game("old", "a", "b", -MINUTE) + game("older", "c", "b", -2 * MINUTE))
    # PostgreSQL would let this one connection take the import's lock again.
    monkeypatch.setattr("ratings.matches.staging.is_held", lambda name: True)

    def merge():
        with pytest.raises(CommandError, match="Matches are being imported"):
            command("merge_players", "c", "a", "--reason", "One person")

    import_while(FILE, merge)
    command("merge_players", "c", "a", "--reason", "One person")


def test_what_a_killed_import_staged_is_swept_away(db):
    staged = MatchImport.objects.create()
    player = Player.objects.create(external_id="p", imported_by=staged)
    player.names.create(name="P", last_seen_at=T0)
    match = Match.objects.create(external_id="m", played_at=T0, has_result=False, imported_by=staged)
    match.participants.create(player=player)
    discard_abandoned_imports()
    left = (
        MatchImport.objects,
        Match.with_hidden,
        Player.with_hidden,
        Participant.objects,
        PlayerName.objects,
    )
    assert [rows.count() for rows in left] == [0] * 5


def test_a_staged_game_that_a_server_sends_under_another_id_counts_once(import_while, server):
    import_while(FILE, lambda: server.result("other id", "a", "new0", minute=0))
    assert (ReceivedResult.objects.get().hold, Match.objects.count()) == ("repeat", 6)
