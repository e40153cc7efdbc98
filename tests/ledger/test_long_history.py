"""The paths that only a long history takes, on a short one with the thresholds lowered."""

from random import Random

import pytest
from django.core.management import CommandError
from django.db.models import F
from pytest import approx

from elefrac_admin.jobs.models import Job
from ratings.core.records import Mode
from ratings.core.reports import MatchReport, ScoreLine
from ratings.ledger import recalculation
from ratings.ledger.changes import Touched, mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.matches.storing import put_matches
from ratings.models import Correction, Generation, Match, MatchRating, Player, PlayerRating, RatingHistory
from tests.support.corrections import decide, propose
from tests.support.history import (
    HEADER,
    MINUTE,
    T0,
    as_file,
    command,
    derived_state,
    game,
    import_matches,
    import_players,
    ratings,
    simulated,
    work_off_jobs,
)
from tests.support.pages import listed, text_of
from tests.support.replacing import replace_match
from tests.support.rollback import rolled_back

CHAIN = HEADER + "".join(game(f"m{n}", "a" if n % 2 else "b", f"p{n % 3}", n * MINUTE) for n in range(9))
EARLY = MatchReport(
    "early", T0 - MINUTE, Mode.DOMINION, (ScoreLine("a", None, 1, "win"), ScoreLine("b", None, 2, "loss"))
)


@pytest.fixture
def lower_thresholds(db, monkeypatch):
    def lower():
        for name, value in {
            "ratings.core.loops.WORTH_COMPILING": 0,
            "ratings.ledger.facts.MATCHES_PER_BATCH": 7,
            "ratings.ledger.changes.MOST_MATCHES_TRACED": 3,
            "ratings.ledger.reading.MATCHES_PER_READ": 4,
            "ratings.ledger.reading.FEW_PLAYERS": 1,
            "elefrac_admin.db.bulk.ROWS_PER_DELETE": 5,
            "elefrac_admin.tablefile.reader.ROWS_PER_BLOCK": 11,
            "elefrac_admin.tablefile.reader.CELLS_REMEMBERED": 3,
            "elefrac_admin.tablefile.grouping.KEYS_PER_BLOCK": 6,
            "elefrac_admin.tablefile.grouping.MOST_BYTES_IN_MEMORY": 1,
            "elefrac_admin.web.paging.MOST_COUNTED": 1,
        }.items():
            monkeypatch.setattr(name, value)

    return lower


def test_a_shuffled_file_in_parts_and_compiled_equals_a_plain_import(lower_thresholds):
    reports = [match.report for match in simulated(players=20, matches=70)]
    header, *rows = as_file(reports).splitlines(keepends=True)

    def outcome(file):
        with rolled_back():
            preview, summary = import_matches(file, "--dry-run"), import_matches(file)
            assert preview.startswith(summary)
            unseeded, past = derived_state(), ratings("--as-of", reports[30].played_at.isoformat())
            command("seed_accounts", "--before", reports[20].played_at.isoformat())
            assert (
                Generation.objects.count() == MatchRating.objects.values("generation").distinct().count() == 1
            )
            return (
                sorted(summary.splitlines()),
                unseeded,
                past,
                derived_state(),
                set(Player.objects.values_list("name")),
            )

    plain = outcome(header + "".join(rows))
    lower_thresholds()
    assert outcome(header + "".join(Random(1).sample(rows, len(rows)))) == plain


def test_an_error_in_a_late_part_takes_back_the_earlier_ones(lower_thresholds):
    lower_thresholds()
    with pytest.raises(CommandError, match=r"Row 21.*already in the match"):
        import_matches(CHAIN + game("last", "a", "a"))
    assert not Match.objects.exists()
    assert not Player.objects.exists()


def test_a_correction_rewrites_only_what_it_reaches(db):
    import_matches(CHAIN + game("apart", "x", "y", 5 * MINUTE))
    before = dict(MatchRating.objects.values_list("match__external_id", "pk"))
    command("void_match", "m5", "--reason", "A test")
    after = dict(MatchRating.objects.values_list("match__external_id", "pk"))
    # m5 is a and p2. Then come b and p0, a and p1, and b and p2.
    assert {match_id for match_id in before if before[match_id] != after[match_id]} == {"m5", "m7", "m8"}
    assert "are right" in command("verify")[1]


@pytest.mark.parametrize(
    ("kind", "subject", "fields"),
    [("void", "m1", {}), ("edit", "m0", {"winner": 2}), ("merge", "a", {"dropped": "b"})],
)
def test_a_long_preview_is_a_job_and_agrees_with_a_short_one(lower_thresholds, admin, kind, subject, fields):
    import_matches(CHAIN)
    command("seed_accounts", "--before", "2026-03-01T20:02Z")
    assert propose(admin, kind, subject, **fields).status_code == 302
    short = Correction.objects.get().preview
    lower_thresholds()
    propose(admin, kind, subject, **fields)
    correction = Correction.objects.latest("pk")
    assert "works out the preview" in text_of(admin.get(correction.get_absolute_url()))

    work_off_jobs()
    correction.refresh_from_db()
    same = ("digest", "knock_on_matches", "movers")
    assert [correction.preview[name] for name in same] == [short[name] for name in same]
    assert "The correction is applied" in text_of(decide(admin, correction, "apply"))
    assert "A replay is still to finish" in text_of(admin.get(correction.get_absolute_url()))
    work_off_jobs()
    assert "A replay is still to finish" not in text_of(admin.get(correction.get_absolute_url()))
    promised = {Player.objects.get(pk=key).external_id: after for key, _, after in short["movers"]}
    assert promised
    assert {player: ratings()[player] for player in promised} == approx(promised)


def test_a_long_preview_outlives_a_new_result_but_not_a_colleagues_correction(
    lower_thresholds, admin, server
):
    import_matches(CHAIN)
    lower_thresholds()
    for match_id in ("m0", "m1"):
        propose(admin, "void", match_id)
    work_off_jobs()
    first, second = Correction.objects.order_by("pk")
    server.result("new", "a", "b")
    assert "The correction is applied" in text_of(decide(admin, first, "apply"))
    assert "A fresh one is on its way" in text_of(decide(admin, second, "apply"))
    assert list(Match.objects.filter(voided=True).values_list("external_id", flat=True)) == ["m0"]


def test_a_ledger_stays_whole_while_a_merge_waits_for_its_replay(lower_thresholds, admin):
    import_matches(CHAIN)
    command("merge_players", "a", "b", "--reason", "One person")
    lower_thresholds()
    merge, address = Correction.objects.get(), Player.objects.get(external_id="a").get_absolute_url()
    decide(admin, merge, "preview")
    work_off_jobs()
    decide(admin, merge, "undo", reason="Two people")
    assert len(admin.get(address).context["ledger"].rows) == 9
    work_off_jobs()
    assert len(admin.get(address).context["ledger"].rows) == 4


def test_a_recalculation_starts_again_after_a_change_too_old_to_trace(lower_thresholds):
    import_matches(CHAIN)
    lower_thresholds()
    builds = []

    def meanwhile(stage, *_):
        if stage == "Going live" and not builds:
            builds.append(Generation.objects.latest("pk"))
            with ratings_lock():
                put_matches([EARLY], touched := Touched())
                mark_stale(touched)

    recalculation.recalculate(meanwhile)
    assert Generation.live() != builds[0]
    assert "10 matches are right" in command("verify")[1]


@pytest.mark.parametrize("sort", ["gap", "-gap"])
def test_a_list_too_long_to_count_pages_through_every_row_with_blanks_last(lower_thresholds, staff, sort):
    games = (game(f"m{n}", "a", "b", n * MINUTE, "dominion" if n % 3 == 0 else "custom") for n in range(90))
    import_matches(HEADER + "".join(games))

    def pages():
        return [
            row
            for n in range(1, 5)
            for row in listed(staff.get("/matches/", {"sort": sort, "page": n}), lambda m: (m.gap, m.pk))
        ]

    counted = pages()
    lower_thresholds()
    assert "1–25 of over 50" in text_of(staff.get("/matches/"))
    assert pages() == counted
    assert [gap is None for gap, _ in counted] == [False] * 30 + [True] * 60


def rating_of(player_id):
    return PlayerRating.objects.filter(player__external_id=player_id)


def tamper_with_a_line():
    row = RatingHistory.objects.get(match__external_id="m4")
    row.lines = bytes(row.lines)[:16] + bytes(8) + bytes(row.lines)[24:]
    row.save()


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (
            lambda: PlayerRating.objects.filter(player__external_id="a").update(rating=F("rating") + 0.01),
            "Player a: stored",
        ),
        (lambda: PlayerRating.objects.filter(player__external_id="b").update(ledger_ends={}), "Player b"),
        (lambda: PlayerRating.objects.filter(player__external_id="p1").delete(), "Player p1: no rating"),
        (lambda: MatchRating.objects.filter(match__external_id="m2").update(win_chance=0.1), "Match m2"),
        (lambda: RatingHistory.objects.filter(match__external_id="m3").delete(), "Match m3"),
        (lambda: rating_of("a").update(origin_record=[1075, 30, 10, 1, []]), "Player a: where their ledger"),
        (lambda: rating_of("b").update(provisional=False), "Player b: whether they are provisional"),
        (tamper_with_a_line, "Match m4: its rating changes"),
    ],
)
def test_verify_names_what_differs_and_a_recalculation_repairs_it(db, damage, named):
    import_matches(CHAIN)
    damage()
    with pytest.raises(CommandError, match=f"^1 difference .*\n{named}"):
        command("verify")
    assert Job.objects.latest("pk").status == "failed"
    command("recalculate")
    assert "5 players and 9 matches are right" in command("verify")[1]


def test_a_lobby_for_a_replaced_result_that_awaits_its_replay_frees_the_dropped_player(server):
    import_matches(HEADER + game("m", "a dropped", "b"))
    lines = (ScoreLine("a", team=1, result="win"), ScoreLine("b", team=2, result="loss"))
    replace_match(MatchReport("m", T0, Mode.DOMINION, lines))
    server.lobby("m", "a", "b", minute=-5)
    rate_waiting_changes()
    stored = dict(PlayerRating.objects.values_list("player__external_id", "rating"))
    assert (stored["dropped"], stored["a"]) == (1000, approx(1078.80, abs=0.005))


@pytest.mark.parametrize("column", ["given", "suggested", "apart", "player_name"])
def test_a_long_tier_board_sorts_before_anyone_has_a_tier(staff, monkeypatch, column):
    monkeypatch.setattr("elefrac_admin.web.paging.MOST_COUNTED", 1)
    ids = [f"p{n:02}" for n in range(60)]
    import_players("player_id\n" + "\n".join(ids))
    assert listed(staff.get(f"/pickups/tiers/?sort={column}"), lambda row: row.player.name) == ids[:25]
