"""Measures who is listed as a lead: in simulations with planted offenders, or in a matches file.

Usage: python benchmarks/leads.py [--first-seed N] [--seeds N] [--matches N] [--no-stats] [MATCHES_FILE]
"""

import argparse
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path

import django
from more_itertools import chunked

from matchmaking.core.leads import Finding, LeadKind, leads_in
from matchmaking.core.simulation.community import make_community
from matchmaking.core.simulation.matches import Simulation
from matchmaking.core.simulation.offenders import plant_offenders
from ratings.core.batches import batches_of
from ratings.core.days import start_of
from ratings.core.engine import Engine
from ratings.core.records import LevelReport, MatchRecord
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins

# The demo's size. Thresholds were chosen on seeds below 100.
PLAYERS, MATCHES, DAYS, FIRST_DAY = 140, 1100, 210, date(2025, 1, 1)
FIRST_SEED, SEEDS = 1000, 40


def leads_of(records: Iterable[MatchRecord], levels: Mapping[int, Sequence[LevelReport]]) -> list[Finding]:
    return leads_in(map(Engine(PUBLISHED, Origins(PUBLISHED, levels)).play, batches_of(records)))


def simulated_verdicts(seed: int, matches: int, stats: bool) -> dict[str, list[bool]]:
    """For each group, whether each of its members was listed."""
    community = make_community(PLAYERS, seed)
    planted = plant_offenders(community, seed)
    keys = {player.player_id: player.key for player in community}
    levels = {p.key: [LevelReport(start_of(FIRST_DAY), p.mage_rank, p.class_mastery)] for p in community}
    played = Simulation(community, FIRST_DAY, DAYS, seed).run(matches)
    leads = leads_of((m.report.as_record(keys.__getitem__)._replace(pvp_stats=stats) for m in played), levels)

    found, named = {(f.kind, f.players) for f in leads}, {key for f in leads for key in f.players}
    verdicts = {}
    for kind, players in planted.items():
        suspects = chunked((player.key for player in players), 2 if kind == LeadKind.WIN_TRADING else 1)
        verdicts[kind.label] = [(kind, tuple(sorted(suspect))) in found for suspect in suspects]
    offenders = {player.key for players in planted.values() for player in players}
    verdicts["Honest players"] = [p.key in named for p in community if p.matches and p.key not in offenders]
    return verdicts


def report_simulations(seeds: range, matches: int, stats: bool) -> None:
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for seed in seeds:
        for group, listed in simulated_verdicts(seed, matches, stats).items():
            verdicts[group] += listed
    print(f"Simulated: seeds {seeds[0]} to {seeds[-1]}, {PLAYERS} players, {matches:,} matches each")
    for group, listed in verdicts.items():
        print(share_line(group, sum(listed), len(listed)))


def read_records(path: Path) -> list[MatchRecord]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elefrac_admin.settings")
    django.setup()
    from elefrac_admin.tablefile.source import Source
    from matchmaking.imports.match_files import read_reports

    reports = sorted(read_reports(Source(str(path.resolve()))), key=lambda r: (r.played_at, r.match_id))
    keys: dict[str, int] = {}
    return [report.as_record(lambda player_id: keys.setdefault(player_id, len(keys))) for report in reports]


def report_file(path: Path) -> None:
    records = read_records(path)
    leads = leads_of(records, {})
    players = {human.player for record in records for human in record.humans}
    kinds = Counter(lead.kind for lead in leads)
    for kind in LeadKind:
        print(f"{kind.label:<18} {kinds[kind]} leads")
    print(share_line("Players", len({key for lead in leads for key in lead.players}), len(players)))


def share_line(group: str, listed: int, total: int) -> str:
    return f"{group:<18} {listed:,} of {total:,} listed ({listed / max(total, 1):.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--matches", type=int, default=MATCHES)
    parser.add_argument("--no-stats", action="store_true", help="judge by results alone")
    options = parser.parse_args()
    if options.file:
        report_file(options.file)
    else:
        seeds = range(options.first_seed, options.first_seed + options.seeds)
        report_simulations(seeds, options.matches, not options.no_stats)


if __name__ == "__main__":
    main()
