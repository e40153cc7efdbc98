"""Patterns that are worth a moderator's look. A lead is never proof, and changes no rating."""

from collections.abc import Iterable

from more_itertools import unique_everseen

from matchmaking.core.leads.findings import Finding, LeadKind
from matchmaking.core.leads.leaving import Leaving
from matchmaking.core.leads.plays import careers, read_plays
from matchmaking.core.leads.smurfs import Smurfs
from matchmaking.core.leads.throwing import LosingRuns, Slumps
from matchmaking.core.leads.win_trading import WinTrading
from ratings.core.batches import RatedBatch

__all__ = ["Finding", "LeadKind", "leads_in"]


def leads_in(history: Iterable[RatedBatch]) -> list[Finding]:
    """Feeds every signal in one pass over a replay with no cutover. The strongest lead comes first."""
    plays, slumps = read_plays(history), Slumps()
    signals = (Smurfs(), WinTrading(plays, slumps.habits), slumps, LosingRuns(), Leaving())
    for player, career in careers(plays):
        for signal in signals:
            signal.see(player, career)
    findings = [finding for signal in signals for finding in signal.findings()]
    findings.sort(key=lambda finding: (-finding.strength, finding.kind, finding.players))
    return list(unique_everseen(findings, key=lambda finding: (finding.kind, finding.players)))
