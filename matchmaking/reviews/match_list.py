from django.db.models import F, FilteredRelation, Prefetch, Q, QuerySet
from django.db.models.functions import Abs

from elefrac_admin.db.lookups import with_related
from matchmaking.models import MatchWarning
from ratings.models import Generation, Match, Participant


def listed_matches(generation: Generation) -> QuerySet[Match]:
    """Adds `unrated`, `gap` and `win_chance`. `unrated` is null while a match waits for a replay."""
    return (
        Match.objects.annotate(
            derived=FilteredRelation("matchrating_rows", condition=Q(matchrating_rows__generation=generation))
        )
        .annotate(unrated=F("derived__unrated"), gap=F("derived__gap"), win_chance=F("derived__win_chance"))
        .alias(margin=Abs(F("team_1_score") - F("team_2_score")))
        .prefetch_related(
            Prefetch("participants", with_related(Participant.objects.order_by("placement", "pk"), "player")),
            Prefetch(
                "matchwarning_rows", MatchWarning.objects.filter(generation=generation), to_attr="warnings"
            ),
        )
    )
