"""What an admin can do in the inbox. Each call is all or nothing, with one replay at its end."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from itertools import chain, count

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.errors import Conflict, Refusal
from matchmaking.core.filing import CLOCK_SLACK, LONGEST_MATCH, Candidate, Fit, Hold, compare, rank
from matchmaking.models import Lobby, ReceivedResult
from matchmaking.results.filing import copies_in_matches, file_as_copy, file_under, take_game_out, take_out
from matchmaking.results.kills import take_kills_of
from matchmaking.results.releasing import file_what_was_held
from matchmaking.results.rosters import rosters_of, waiting_rosters
from matchmaking.results.states import Status, hold, move, require_held
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_quick
from ratings.models import Match

# Wider than the automatic window, so that a server with a wrong clock is noticed.
SEARCHED = timedelta(days=1)
CANDIDATES_SHOWN = 4
AS_NEW_MATCH = "new"
UNDER = "under:"


def candidates_for(result: ReceivedResult) -> list[Candidate]:
    """The likeliest matches, and always the one that it was sent under."""
    nearby = waiting_rosters((result.played_at - SEARCHED, result.played_at + SEARCHED))
    ranked = rank(result.report, {*nearby, *rosters_of([result.claimed_id]).values()})
    likeliest = [candidate for candidate in ranked if candidate.shared][:CANDIDATES_SHOWN]
    return [c for c in ranked if c in likeliest or c.roster.match_id == result.claimed_id]


def better_homes(result: ReceivedResult) -> list[Candidate]:
    """The waiting matches that an accepted result fits, in case that its id was mistyped."""
    if result.status != Status.ACCEPTED or not result.report.has_result:
        return []
    return [c for c in candidates_for(result) if c.fit > Fit.NONE and not c.roster.has_result]


def strays_that_fit(lobby: Lobby) -> list[ReceivedResult]:
    """The results that fit a waiting lobby, and were accepted under an id that has none."""
    roster = rosters_of([lobby.external_id]).get(lobby.external_id)
    if roster is None or roster.has_result:
        return []
    in_time = (lobby.formed_at - CLOCK_SLACK, lobby.formed_at + LONGEST_MATCH)
    ids = set(Match.objects.filter(played_at__range=in_time).values_list("external_id", flat=True))
    ids -= set(Lobby.objects.filter(external_id__among=ids).values_list("external_id", flat=True))
    accepted = ReceivedResult.objects.filter(filed_under__among=ids, status=Status.ACCEPTED).order_by("pk")
    return [r for r in accepted if r.report.has_result and compare(r.report, roster).fit > Fit.NONE]


def result_under(match_id: str) -> str:
    """Gives the fingerprint of the result that filing under this id would replace, if there is one."""
    stored = Match.objects.filter(external_id=match_id, has_result=True)
    return stored.values_list("fingerprint", flat=True).first() or ""


def file_results(actor: Actor, choices: Mapping[int, str], seen: Mapping[int, str] | None = None) -> None:
    """Each choice is `AS_NEW_MATCH`, or `UNDER` and a match id.

    For each result, `seen` is what `result_under` gave for its own id when the choice was offered.
    """
    with ratings_lock():
        touched, used = Touched(), set()
        for result in _chosen(choices):
            require_held(result)
            target = _target(result, choices[result.pk])
            if target in used:
                raise Refusal(f"Two results were chosen for {target}, so nothing was filed.")
            used.add(target)
            if seen and result.pk in seen and target == result.claimed_id:
                _require_unchanged(target, seen[result.pk])
            if result.hold != Hold.REPEAT and (match := copies_in_matches(result).first()):
                raise Refusal(f"{result} is stored already, as {match}, so nothing was filed.")
            result.by_hand, result.was_stored = True, False
            file_under(result, target, touched, Status.FILED)
            take_kills_of(result, touched)
            audit(actor, "Filed a result", result, f"Under {target}")
        rate_if_quick(touched, "Results were filed")


def move_result(actor: Actor, key: int, choice: str) -> ReceivedResult:
    """Takes an accepted result to another match. Undoing that brings it back."""
    with ratings_lock():
        (result,) = _chosen([key])
        if result.status != Status.ACCEPTED:
            raise Refusal(f"{result} is {result.get_status_display().lower()} now, so nothing was moved.")
        target = _target(result, choice)
        if target not in [home.roster.match_id for home in better_homes(result)]:
            raise Refusal(f"{result} does not fit {target}, so nothing was moved.")
        touched = Touched()
        take_game_out(Match.objects.get(external_id=result.filed_under), touched, Hold.UNDONE)
        result.refresh_from_db()
        result.was_stored = True
        file_under(result, target, touched, Status.REFILED)
        audit(actor, "Moved a result", result, f"From {result.claimed_id} to {target}")
        rate_if_quick(touched, "A result was moved")
    return result


def discard_results(actor: Actor, keys: Collection[int]) -> None:
    with ratings_lock():
        for result in _chosen(keys):
            require_held(result)
            move(result, Status.DISCARDED, because=result.hold)
            audit(actor, "Discarded a result", result)


def undo_results(actor: Actor, keys: Collection[int]) -> None:
    """Returns each to the held results or, if it was moved out of a stored match, to that match."""
    with ratings_lock():
        touched = Touched()
        # Undoing a filing can bring back a discarded result, so those go first.
        for result in sorted(_chosen(keys), key=lambda result: result.status != Status.DISCARDED):
            result.refresh_from_db()
            if not result.can_be_undone:
                raise Refusal(f"{result} was not refiled, filed or discarded, so nothing was undone.")
            if result.status == Status.DISCARDED:
                why = Hold(result.hold or Hold.UNDONE)
                hold(result, Hold.REPEAT if copies_in_matches(result).exists() else why)
            else:
                _undo_filing(result, touched)
            audit(actor, "Undid the filing of a result", result)
        rate_if_quick(touched, "Filings were undone")


def write_off_lobbies(actor: Actor, keys: Collection[int], *, written_off: bool) -> None:
    with ratings_lock():
        for lobby in Lobby.objects.filter(pk__in=keys).exclude(written_off=written_off):
            lobby.written_off = written_off
            lobby.save(update_fields=["written_off"])
            audit(actor, "Wrote off a lobby" if written_off else "Expects a lobby's result again", lobby)


def _chosen(keys: Collection[int]) -> list[ReceivedResult]:
    results = list(ReceivedResult.objects.filter(pk__in=list(keys)).order_by("-pk"))
    if len(results) < len(set(keys)):
        raise Refusal("One of those results does not exist.")
    return results


def _target(result: ReceivedResult, choice: str) -> str:
    if choice == AS_NEW_MATCH:
        stem = result.claimed_id[: MAX_TEXT_LENGTH - 10]
        ids = chain([result.claimed_id], (f"{stem}~{number}" for number in count(2)))
        return next(match_id for match_id in ids if not rosters_of([match_id]))
    match_id = choice.removeprefix(UNDER)
    if not choice.startswith(UNDER) or not (roster := rosters_of([match_id]).get(match_id)):
        raise Refusal(f"Choose a match for {result}. Nothing was filed.")
    if roster.has_result and match_id != result.claimed_id:
        raise Refusal(f"{match_id} has been given a result meanwhile, so nothing was filed.")
    return match_id


def _require_unchanged(match_id: str, seen: str) -> None:
    if result_under(match_id) not in ("", seen):
        raise Conflict(
            f"{match_id} has been given another result since you opened this, so nothing was filed. "
            "Look again."
        )


def _undo_filing(result: ReceivedResult, touched: Touched) -> None:
    stored = Match.objects.filter(external_id=result.filed_under, fingerprint=result.fingerprint)
    if not stored.exists():
        raise Refusal(
            f"Another result has since replaced {result} under {result.filed_under}. Undo that first."
        )
    match_id, goes_back = result.filed_under, result.was_stored and result.status == Status.REFILED
    take_out(result, touched, Hold.UNDONE)
    if match := stored.first():  # An import gives the same game under this id.
        file_as_copy(result, match, touched)
    elif goes_back and not Match.objects.filter(external_id=result.claimed_id, has_result=True).exists():
        result.was_stored = False
        file_under(result, result.claimed_id, touched)
    file_what_was_held(touched, under=[match_id])
