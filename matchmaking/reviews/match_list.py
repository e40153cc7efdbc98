from typing import Any

from django.db.models import (
    Case,
    Exists,
    F,
    FilteredRelation,
    FloatField,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    When,
)
from django.db.models.functions import Abs

from elefrac_admin.db.lookups import with_related
from matchmaking.core.warnings import Concern
from matchmaking.models import MatchWarning
from ratings.models import Generation, Match, Participant


def listed_matches(generation: Generation) -> QuerySet[Match]:
    """Adds `unrated`, `gap` and `win_chance`. `unrated` is null while a match waits for a replay.

    An uneven match has no win chance if that would ignore the head count.
    """
    chance: Any = F("derived__win_chance")
    if not generation.rule_set.prices_head_count:
        uneven = MatchWarning.objects.filter(
            generation=generation, concern=Concern.UNEVEN, match=OuterRef("pk")
        )
        chance = Case(When(Exists(uneven), then=None), default=chance, output_field=FloatField())
    return (
        Match.objects.annotate(
            derived=FilteredRelation("matchrating_rows", condition=Q(matchrating_rows__generation=generation))
        )
        .annotate(unrated=F("derived__unrated"), gap=F("derived__gap"), win_chance=chance)
        .alias(stored_chance=F("derived__win_chance"))
        .alias(margin=Abs(F("team_1_score") - F("team_2_score")))
        .prefetch_related(
            Prefetch("participants", with_related(Participant.objects.order_by("placement", "pk"), "player")),
            Prefetch(
                "matchwarning_rows", MatchWarning.objects.filter(generation=generation), to_attr="warnings"
            ),
        )
    )
