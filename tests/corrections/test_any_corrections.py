"""Corrections against an independent method: making the same changes in the file, and importing that."""

from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from matchmaking.corrections import deciding
from ratings.core.records import TEAM_MODES, Result
from ratings.models import Correction, Match, Player
from tests.support.history import as_file, command, derived_state, import_matches, ratings, simulated
from tests.support.rollback import rolled_back
from tests.support.sites import POSTGRESQL

ADMIN = Actor.on_command_line()


def random_correction(random, reports):
    report = random.choice(reports)
    line = random.choice(report.humans)
    player = Player.objects.get(external_id=line.player_id)
    kind = random.choice(["void", "edit", "edit", "void_player", "merge", "merge", "adjust"])
    values = random.choice(
        [{"left": not line.left}, {"exiles": 40}, {"team": 3 - line.team}, {"damage": None}]
    )
    edit = {"of": report.fingerprint(), "winner": random.randrange(3), "lines": {str(player.pk): values}}
    details = {
        "void": {"match_id": report.match_id},
        "edit": {"match_id": report.match_id, "changes": edit},
        "void_player": {
            "player": player,
            "since": report.played_at,
            "until": report.played_at + timedelta(days=9),
        },
        "merge": {"player": player, "dropped": random.choice(list(Player.objects.order_by("pk")))},
        "adjust": {"player": player, "since": report.played_at, "points": random.choice([-40.0, 25.0])},
    }[kind]
    return Correction(kind=kind, reason="Test", **details)


def right_from_the_start(reports, made):
    """The reports as they should have been, and the adjustments, which no file can hold."""
    kept_for = {c.dropped.external_id: c.player.external_id for c in made if c.kind == "merge"}

    def person(player_id):
        return person(kept_for[player_id]) if player_id in kept_for else player_id

    def is_void(report):
        people = {person(line.player_id) for line in report.humans}
        by_range = (c for c in made if c.kind == "void_player" and c.since <= report.played_at <= c.until)
        by_id = (c for c in made if c.kind == "void" and c.match_id == report.match_id)
        return any(by_id) or any(person(c.player.external_id) in people for c in by_range)

    def fixed(report):
        lines, winner = {line.player_id: line for line in report.lines}, report.winner
        for edit in (c.changes for c in made if c.kind == "edit" and c.match_id == report.match_id):
            winner = edit["winner"]
            for key, values in edit["lines"].items():
                player_id = Player.objects.get(pk=key).external_id
                lines[player_id] = lines[player_id]._replace(**values)
        results = {
            team: Result.DRAW if not winner else Result.WIN if team == winner else Result.LOSS
            for team in (1, 2)
        }
        return report._replace(
            lines=[s._replace(player_id=person(s.player_id), result=results[s.team]) for s in lines.values()]
        )

    adjustments = [(person(c.player.external_id), c.since, c.points) for c in made if c.kind == "adjust"]
    return as_file(fixed(report) for report in reports if not is_void(report)), adjustments


@settings(max_examples=6 if POSTGRESQL else 12)
@given(seed=st.integers(0, 999), random=st.randoms(use_true_random=False), seeded=st.booleans())
def test_any_corrections_equal_a_history_that_was_right_and_undoing_them_restores_it(
    db, seed, random, seeded
):
    reports = [m.report for m in simulated(players=24, matches=16, seed=seed) if m.report.mode in TEAM_MODES]
    if seeded:
        command("seed_accounts", "--before", reports[3].played_at.isoformat())

    with rolled_back():
        import_matches(as_file(reports))
        original, made = derived_state(), []
        for _ in range(6):
            try:
                correction = deciding.propose(ADMIN, random_correction(random, reports))
            except Refusal:
                continue
            promised = {
                Player.objects.get(pk=key).external_id: after
                for key, _, after in correction.preview["movers"]
            }
            deciding.apply(ADMIN, correction, correction.preview["digest"])
            assert {player: rating for player, rating in ratings().items() if player in promised} == approx(
                promised
            )
            made.append(correction)
        corrected, history = ratings(), derived_state()["history"]
        file, adjustments = right_from_the_start(reports, made)

        for correction in random.sample(made, len(made)):
            deciding.undo(ADMIN, correction, None, "Test")
        assert derived_state() == original
        assert not Match.objects.filter(voided=True).exists()

    with rolled_back():
        import_matches(file)
        for player_id, at, points in adjustments:
            player, _ = Player.objects.get_or_create(external_id=player_id)
            Correction.objects.create(kind="adjust", state="applied", player=player, since=at, points=points)
        command("recalculate")
        assert derived_state()["history"] == history
        assert dict.fromkeys(corrected, 1000) | ratings() == corrected
    command("seed_accounts", "--clear")
