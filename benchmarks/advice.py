"""Counts how often the advice is to switch, on simulated histories, and shows what fitting finds in them.

Usage: python benchmarks/advice.py [--histories N]

For false alarms, the live rules are as good as any that are known: they are fitted on a long history of
the same kind, with other players. For missed chances, they are the published ones.
"""

import argparse
from datetime import date
from statistics import fmean

from matchmaking.core.advice import Verdict, weigh
from matchmaking.core.simulation.community import make_community
from matchmaking.core.simulation.matches import Simulation
from matchmaking.core.simulation.scoreboards import Pitch
from ratings.core.batches import batches_of
from ratings.core.catalogue import AnyRules
from ratings.core.fitting import History, fit
from ratings.core.rules import PUBLISHED
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL, TEAM_SKILL_SCORES

SHIPPED: dict[str, AnyRules] = {
    "published": PUBLISHED,
    "queue_skill": QUEUE_SKILL,
    "team_skill": TEAM_SKILL,
    "team_skill_scores": TEAM_SKILL_SCORES,
}
PLAYERS = 60
WEIGHTS = ("team_score_weight", "own_score_weight", "side_weight", "map_weight")
PITCHES = {
    "Scores follow skill; no advantage": Pitch(),
    "Scores follow nothing; no advantage": Pitch(scores_follow_skill=False),
    "Side 1 gains 80 points": Pitch(side_advantage=80, scores_follow_skill=False),
    "A map gives or takes 80 points": Pitch(map_advantage=80, scores_follow_skill=False),
}


def simulated(seed: int, matches: int, pitch: Pitch | None = None, *, with_stats: bool = True) -> History:
    community = make_community(PLAYERS, seed)
    keys = {player.player_id: player.key for player in community}
    played = Simulation(community, date(2025, 1, 1), 365, seed, pitch).run(matches)
    return History(
        batches_of(
            match.report._replace(pvp_stats=with_stats).as_record(keys.__getitem__) for match in played
        )
    )


def count_switches(histories: int) -> None:
    best_known = fit(simulated(0, 10_000), TEAM_SKILL_SCORES)
    print(
        "| Rated matches | Says switch, from the best known rules | From the published ones |\n|---|---|---|"
    )
    for matches in (160, 500, 1500):
        switches = [0, 0]
        for seed in range(1, histories + 1):
            history = simulated(seed, matches)
            fitted = {"fitted": fit(history.training_part(), TEAM_SKILL_SCORES)}
            for column, live in enumerate((best_known, PUBLISHED)):
                others = {name: rules for name, rules in SHIPPED.items() if rules != live}
                switches[column] += weigh(history, live, others, fitted).verdict == Verdict.SWITCH
        print(
            f"| About {round(len(history), -1):,} | {switches[0]} of {histories} | {switches[1]} of "
            f"{histories} |",
            flush=True,
        )


def show_what_is_found() -> None:
    """Stats are left out, because simulated ones say so much that scores could add nothing."""
    print(f"\n| Put in | {' | '.join(WEIGHTS)} |\n|---|---|---|---|---|")
    for label, pitch in PITCHES.items():
        fits = [
            fit(simulated(seed, 4000, pitch, with_stats=False), TEAM_SKILL_SCORES) for seed in range(1, 6)
        ]
        means = (fmean(getattr(rules, name) for rules in fits) for name in WEIGHTS)
        print(f"| {label} | {' | '.join(f'{mean:.2f}' for mean in means)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=60)
    count_switches(parser.parse_args().histories)
    show_what_is_found()


if __name__ == "__main__":
    main()
