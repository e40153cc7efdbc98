"""Simulated tournaments, so that the demo has a season table."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import cycle
from random import Random

from more_itertools import chunked

from elefrac_admin.audit.services import Actor
from matchmaking.core.simulation.community import SimulatedPlayer
from ratings.core.event_points import EventRules
from ratings.core.event_reports import name_key
from ratings.events.calendar import Calendar
from ratings.events.seasons import lock_period
from ratings.events.storage import StoredResult, add_results
from ratings.models import Event

DAYS_APART = 10
SERIES = [("Ember Cup", 24), ("Hollow Open", 40), ("Rune Invitational", 12), ("Fracture Major", 70)]
# In rating points. The classes are unequal, so that the adjustment has something to correct.
CLASS_EDGE = {"Pyromancer": 130, "Frostborn": 40, "Toxicologist": -70, "Tempest": -130}
FORM_ON_THE_DAY, DRAW_MARGIN = 200, 20


def add_events(community: Sequence[SimulatedPlayer], first_day: date, days: int, seed: int) -> None:
    """The players must carry their stored keys. The first period is locked if it is over."""
    random = Random(seed)
    for (series, size), offset in zip(cycle(SERIES), range(0, days, DAYS_APART), strict=False):
        around = [player for player in community if player.is_around(offset / days)]
        # Pairs need an even field, and the keen enter most often.
        around.sort(key=lambda player: -player.appetite * random.random())
        if field := around[: min(size, len(around) // 2 * 2)]:
            edition = offset // (DAYS_APART * len(SERIES)) + 1
            name, day = f"{series} {edition} (simulated)", first_day + timedelta(days=offset)
            add_results(Event.objects.create(name=name, key=name_key(name), date=day), _swiss(field, random))

    if first := Event.objects.order_by("date").first():
        period = Calendar().period_on(first.date)
        if Event.objects.filter(date__gt=period.last_day).exists():
            lock_period(Actor.on_command_line(), period.span)


def _swiss(field: list[SimulatedPlayer], random: Random) -> list[StoredResult]:
    """Each round pairs players who have won equally often."""
    wins, draws, losses = (Counter[SimulatedPlayer]() for _ in range(3))
    for _ in range(EventRules().rounds):
        for pair in chunked(sorted(field, key=lambda player: (wins[player], random.random())), 2):
            form = {
                p: random.gauss(p.skill + CLASS_EDGE.get(p.player_class, 0), FORM_ON_THE_DAY) for p in pair
            }
            loser, winner = sorted(pair, key=form.__getitem__)
            if form[winner] - form[loser] < DRAW_MARGIN:
                draws.update(pair)
            else:
                wins[winner] += 1
                losses[loser] += 1
    return [StoredResult(p.key, p.player_class, wins[p], draws[p], losses[p]) for p in field]
