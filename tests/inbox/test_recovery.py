from random import Random

import pytest

from matchmaking.models import ReceivedResult
from ratings.core.records import TEAM_MODES
from ratings.matches.storing import as_reported
from ratings.models import Match
from tests.support.game_server import body_of
from tests.support.history import (
    HEADER,
    MINUTE,
    as_file,
    command,
    derived_state,
    game,
    import_matches,
    roster,
    simulated,
)
from tests.support.rollback import rolled_back

pytestmark = pytest.mark.django_db


def recover(*options):
    return command("recover_results", *options)[1]


def held():
    return list(ReceivedResult.objects.filter(status="held").values_list("hold", flat=True))


def ledger():
    return derived_state()["history"]


def rated():
    return [match_and_player for match_and_player, _ in ledger()]


def without_result(report):
    return report._replace(
        lines=tuple(line._replace(result=None, exiles=None, damage=None) for line in report.lines)
    )


@pytest.fixture
def history():
    """128 simulated team matches, the ledger they give, and their scoreboards with 86 under another's id."""
    matches = [match for match in simulated(players=90, matches=200) if match.report.mode in TEAM_MODES][:128]
    reports = [match.report for match in matches]
    with rolled_back():
        import_matches(as_file(reports))
        clean = ledger()
    misfiled = set(Random(1).sample(range(1, 128), 86))
    sent = [
        r._replace(match_id=reports[n - 1].match_id) if n in misfiled else r for n, r in enumerate(reports)
    ]
    return matches, clean, sent, [without_result(reports[n]) for n in misfiled]


@pytest.mark.parametrize("in_one_file", [True, False])
def test_an_imported_history_with_86_of_128_misfiled_comes_back_whole(history, in_one_file):
    _, clean, sent, rosters = history
    files = [as_file(rosters + sent)] if in_one_file else [as_file(rosters), as_file(sent)]
    for file in files:
        import_matches(file)

    before = derived_state()
    assert "before, 128 after" in recover("--dry-run")
    assert derived_state() == before
    assert len({match_id for (match_id, _), _ in before["history"]}) <= 42

    assert "before, 128 after" in recover()
    assert (ledger(), held()) == (clean, [])

    for file in files:
        assert ": 0 new" in import_matches(file)
    assert "128 before, 128 after" in recover()
    assert (ledger(), held()) == (clean, [])


@pytest.mark.one_database
def test_the_same_history_through_the_api_is_refiled_as_it_arrives(history, server):
    matches, clean, sent, _ = history
    answers = []
    for match, report in zip(matches, sent, strict=True):
        parties = [[player.player_id for player in party] for party in match.parties]
        lobby = {
            "match_id": match.report.match_id,
            "mode": report.mode,
            "formed_at": match.formed_at.isoformat(),
        }
        server.call("lobbies", lobby | {"parties": parties})
        answers.append(server.call("results", body_of(report))["status"])
    assert (answers.count("refiled"), answers.count("accepted")) == (86, 42)
    assert ledger() == clean


def test_back_to_back_games_of_the_same_players_are_held_and_not_guessed():
    rosters = roster("first", "a", "b") + roster("second", "a", "b", 20 * MINUTE) + roster("wrong", "y", "z")
    import_matches(HEADER + rosters + game("wrong", "a", "b", 20 * MINUTE))
    assert "0 before, 0 after" in recover()
    assert held() == ["ambiguous"]


def test_two_scoreboards_that_want_one_roster_both_wait():
    rosters = roster("home", "a", "b") + roster("x", "w", "x") + roster("y", "y", "z")
    import_matches(HEADER + rosters + game("x", "a", "b") + game("y", "b", "a", 20 * MINUTE))
    recover()
    assert held() == ["ambiguous", "ambiguous"]


def test_a_whole_game_after_a_lost_one_stays_where_it_is():
    import_matches(HEADER + roster("lost", "a", "b") + game("next", "a", "b", 15 * MINUTE))
    assert "0 scoreboards" in recover()


def test_a_result_that_overtook_the_lobbies_is_moved_once_they_are_known(server):
    assert server.result("m", "y", "z") == ("accepted", "m")
    server.lobby("m", "a", "b")
    server.lobby("home", "y", "z")
    recover()
    assert list(Match.objects.values_list("external_id", flat=True)) == ["home"]


def test_swapped_scoreboards_that_were_imported_before_their_rosters_change_places():
    import_matches(HEADER + game("m", "y", "z") + game("n", "a", "b"))
    assert "2 held" in import_matches(HEADER + roster("m", "a", "b") + roster("n", "y", "z"))
    recover()
    assert (rated(), held()) == ([("m", "a"), ("m", "b"), ("n", "y"), ("n", "z")], [])


def test_undoing_a_move_of_stored_history_puts_it_back_for_good(admin):
    import_matches(HEADER + roster("home", "a", "b") + game("elsewhere", "a", "b"))
    before = derived_state()
    recover()
    assert rated() == [("home", "a"), ("home", "b")]
    admin.post("/inbox/act/", {"action": f"undo:{ReceivedResult.objects.get(status='refiled').pk}"})
    recover()
    assert derived_state() == before


def test_a_stored_match_gives_back_the_report_it_came_from():
    reports = [match.report for match in simulated(players=20, matches=80)]
    import_matches(as_file(reports))
    assert [
        r._replace(pinned_fingerprint="").fingerprint() for r in as_reported(Match.objects.order_by("pk"))
    ] == [r.fingerprint() for r in reports]


def test_a_held_copy_of_a_game_that_is_stored_is_not_filed_again(server):
    for match_id, parties in {"wrong": "pq", "home": "ab", "other": "ab"}.items():
        server.lobby(match_id, *parties)
    assert server.result("wrong", "a", "b")[0] == "held"
    import_matches(HEADER + game("home", "a", "b", 15 * MINUTE))
    recover()
    assert (Match.objects.count(), ReceivedResult.objects.get().status) == (1, "duplicate")


def test_a_case_follows_its_game(server, admin):
    server.result("m", "y", "z")
    case = admin.post(f"/cases/new/{Match.objects.get().pk}/", {"category": "other", "text": "x"}).url
    server.lobby("m", "a", "b")
    server.lobby("home", "y", "z")
    recover()
    assert admin.get(case).context["match"].external_id == "home"
