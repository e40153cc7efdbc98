"""Checks the stored ratings against a replay of the facts."""

from collections.abc import Iterator
from math import isclose

import numpy as np
from django.db.models import F

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.wording import counted
from ratings.core.batches import RatedBatch
from ratings.core.ledger import LINE, Array, ends_from_json
from ratings.core.records import Standing
from ratings.ledger.full_replay import FullReplay
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import Generation, MatchRating, Player, PlayerRating, RatingHistory

DIFFERENCES_SHOWN, TRIES = 20, 3
# Another machine's mathematics library may round the last digit of `exp` the other way.
TOLERANCE = 1e-6


def verify(progress: Progress) -> Report:
    for _ in range(TRIES):
        progress("Replaying matches")  # nobody would see it from inside the snapshot
        with read_snapshot():
            live = Generation.live()
            if not live.stale_marks.exists():
                return _verify(live, progress)
        rate_waiting_changes(progress)
    raise Refusal("Changes are still waiting to be rated, so there is nothing settled to check. Try again.")


def _verify(live: Generation, progress: Progress) -> Report:
    history, shown, found = FullReplay(live.rules, live.cutover, credits=live.credits), [], 0
    for found, difference in enumerate(_differences(live, history, progress), 1):
        if found <= DIFFERENCES_SHOWN:
            shown.append(difference)
    if found:
        summary = f"{counted(found, 'difference')} from a replay of history. Recalculate repairs the ratings."
        raise Refusal("\n".join([summary, *shown]))
    players = counted(PlayerRating.objects.filter(generation=live).count(), "player")
    return Report(f"The ratings of {players} and {counted(history.matches, 'match', 'matches')} are right.")


def _differences(live: Generation, history: FullReplay, progress: Progress) -> Iterator[str]:
    for rated in history.batches(progress):
        yield from _of_matches(live, rated)
    for model, due in ((MatchRating, history.matches), (RatingHistory, history.rated)):
        extra = model.objects.filter(generation=live).count() - due
        if extra > 0:
            yield f"{model.__name__} has {counted(extra, 'row')} too many."
    yield from _of_players(live, history)


def _of_matches(live: Generation, rated: RatedBatch) -> Iterator[str]:
    batch = rated.batch
    within = {"generation": live, "played_at__range": (batch.times[0], batch.times[-1])}
    stored = RatingHistory.objects.filter(**within).values_list("match", "lines", "score_lines")
    ledger = {key: b"".join((lines, of_scores or b"")) for key, lines, of_scores in stored}
    columns = [terms for terms in (rated.terms, rated.score_terms) if terms is not None]
    listed = MatchRating.objects.filter(**within).values_list(
        "match", "unrated", "mean_1", "mean_2", "win_chance"
    )
    ratings = {key: rating for key, *rating in listed}
    for n, (key, unrated) in enumerate(
        zip(batch.matches["key"].tolist(), rated.unrated.tolist(), strict=True)
    ):
        reason, *forecast = ratings.get(key, [None])
        seats = slice(batch.bounds[n], batch.bounds[n if unrated else n + 1])
        due = np.concatenate([terms[seats].view(LINE[0]) for terms in columns])
        if reason != unrated or not _agree(np.array(forecast, float), rated.forecasts[n]):
            yield f"Match {batch.match_ids[n]}: its win chance or unrated reason is wrong or missing."
        elif not _agree(np.frombuffer(ledger.get(key, b""), LINE[0]), due):
            yield f"Match {batch.match_ids[n]}: its rating changes are wrong or missing."


def _of_players(live: Generation, history: FullReplay) -> Iterator[str]:
    stored = PlayerRating.objects.filter(generation=live, player__merged_into=None)
    for row in stored.annotate(game_id=F("player__external_id")).iterator():
        if difference := _of_player(row, history, live.rules.provisional_matches):
            yield f"Player {row.game_id}: {difference}."
    unrated = Player.objects.filter(merged_into=None).exclude(pk__in=stored.values("player"))
    for player_id in unrated.values_list("external_id", flat=True):
        yield f"Player {player_id}: no rating is stored."


def _of_player(row: PlayerRating, history: FullReplay, provisional_matches: int) -> str | None:
    player, engine = row.player_id, history.engine
    standing, ends = engine.standing(player), ends_from_json(row.ledger_ends)
    due_ends = engine.ends_of(player)
    same_ends = ends.keys() == due_ends.keys() and all(_same_standing(ends[p], due_ends[p]) for p in ends)
    if not (same_ends and _same_standing(row.standing, standing)):
        return f"stored {_described(row.standing)}, replayed {_described(standing)}"
    began_alike = isclose(row.origin.rating, engine.origin(player).rating, abs_tol=TOLERANCE)
    if not began_alike or row.first_rated_at != engine.first_rated_at.get(player):
        return "where their ledger begins is wrong"
    listed = (standing.matches < provisional_matches, history.last_played.get(player))
    if (row.provisional, row.last_played_at) != listed:
        return "whether they are provisional, or when they last played, is wrong"
    return None


def _described(standing: Standing) -> str:
    return f"{standing.rating:.4f} (RD {standing.rd:.2f}, {standing.matches:,} played)"


def _agree(stored: Array, due: Array) -> bool:
    if stored.tobytes() == due.tobytes():
        return True
    return stored.shape == due.shape and np.allclose(stored, due, 0, TOLERANCE, equal_nan=True)


def _same_standing(kept: Standing, due: Standing) -> bool:
    close = (isclose(a, b, abs_tol=TOLERANCE) for a, b in zip(kept[:3], due[:3], strict=True))
    return kept[3:] == due[3:] and all(close)
