"""The one pass over history that feeds every signal."""

from collections.abc import Iterable

from matchmaking.core.leads.findings import Finding
from matchmaking.core.leads.leaving import Leaving
from matchmaking.core.leads.plays import PlayReader
from matchmaking.core.leads.smurfs import Smurfs
from matchmaking.core.leads.throwing import LosingRuns, Slumps
from matchmaking.core.leads.win_trading import WinTrading
from ratings.core.replay import Outcome


def find_leads(outcomes: Iterable[Outcome]) -> list[Finding]:
    """Give it outcomes in rating order, from a replay with no cutover. The strongest lead comes first."""
    reader, slumps = PlayReader(), Slumps()
    signals = (Smurfs(), WinTrading(slumps.habits), slumps, LosingRuns(), Leaving())
    for outcome in outcomes:
        if plays := reader.read(outcome):
            for signal in signals:
                signal.see(plays)

    findings = [finding for signal in signals for finding in signal.findings()]
    strongest = {}
    for finding in sorted(findings, key=lambda f: (-f.strength, f.kind, f.players)):
        if (finding.kind, finding.players) not in strongest:
            strongest[finding.kind, finding.players] = finding
    return list(strongest.values())
