"""What an admin can do in the inbox. Each call is all or nothing, with one replay at its end."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from itertools import chain, count

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.errors import Refusal
from matchmaking.core.filing import Candidate, Hold, rank
from matchmaking.models import Lobby, ReceivedResult
from matchmaking.services.results.filing import Status, conclude, file_under, hold, require_held, take_out
from matchmaking.services.results.kills import take_kills_of
from matchmaking.services.results.rosters import rosters_of, waiting_rosters
from ratings.models import Match
from ratings.services.catching_up import settle
from ratings.services.generations import ratings_lock
from ratings.services.rerating import Touched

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


def file_results(actor: Actor, choices: Mapping[int, str]) -> None:
    """Each choice is `AS_NEW_MATCH`, or `UNDER` and a match id."""
    with ratings_lock():
        touched, used = Touched(), set()
        for result in _chosen(choices):
            require_held(result)
            target = _target(result, choices[result.pk])
            if target in used:
                raise Refusal(f"Two results were chosen for {target}, so nothing was filed.")
            used.add(target)
            file_under(result, target, touched, by_hand=True)
            take_kills_of(result, touched)
            audit(actor, "Filed a result", result, f"Under {target}")
        settle(touched, "Results were filed")


def discard_results(actor: Actor, keys: Collection[int]) -> None:
    with ratings_lock():
        for result in _chosen(keys):
            require_held(result)
            result.by_hand = True
            conclude(result, Status.DISCARDED)
            audit(actor, "Discarded a result", result)


def undo_results(actor: Actor, keys: Collection[int]) -> None:
    """Returns each to the held results or, if recovery moved it out of a stored match, to that match."""
    with ratings_lock():
        touched = Touched()
        for result in _chosen(keys):
            if not result.can_be_undone:
                raise Refusal(f"{result} was not refiled, filed or discarded, so nothing was undone.")
            goes_back = result.was_stored and result.status == Status.REFILED
            if result.status != Status.DISCARDED:
                take_out(result, _match_holding(result), touched)
            if (
                goes_back
                and not Match.objects.filter(external_id=result.claimed_id, has_result=True).exists()
            ):
                file_under(result, result.claimed_id, touched, by_hand=True)
            else:
                result.by_hand = True
                hold(result, Hold.UNDONE)
            audit(actor, "Undid the filing of a result", result)
        settle(touched, "Filings were undone")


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


def _match_holding(result: ReceivedResult) -> Match:
    match = Match.objects.filter(external_id=result.filed_under, fingerprint=result.fingerprint).first()
    if match is None:
        raise Refusal(
            f"Another result has since replaced {result} under {result.filed_under}. Undo that one first."
        )
    return match
