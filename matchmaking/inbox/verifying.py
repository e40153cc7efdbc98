"""Checks everything that is derived: matches from their sources, and ratings from matches."""

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.wording import counted
from matchmaking.results.states import disagreements
from matchmaking.sources.checking import find_doubts, store_doubts
from ratings.ledger.verification import DIFFERENCES_SHOWN, verify


def verify_everything(progress: Progress) -> Report:
    progress("Comparing matches with their sources")  # Nobody would see it from inside the snapshot.
    with read_snapshot():
        doubts = find_doubts(progress)
        faults = [
            f"{result} is {result.get_status_display().lower()}, which the match "
            f"{result.filed_under or result.claimed_id} contradicts. Recover results repairs that."
            for result in disagreements()
        ]
    store_doubts(doubts)
    report = verify(progress)
    if doubts:
        faults.append(
            f"{counted(len(doubts), 'match', 'matches')} to put right, in the inbox under To check:"
        )
        faults += [f"Match {match_id}: {doubt.label.lower()}." for match_id, doubt in doubts.items()]
    if faults:
        raise Refusal("\n".join(faults[:DIFFERENCES_SHOWN]))
    return report
