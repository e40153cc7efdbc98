import django_filters as filters
from django.db.models import QuerySet

from matchmaking.models import Wave, WaveLobby
from ratings.models import Player, team_mode_choices
from ratings.services.players.identities import with_aliases


class WaveFilter(filters.FilterSet):
    wave_id = filters.CharFilter("external_id", "icontains", label="Wave id")
    player = filters.CharFilter(label="With a lobby for", method="with_player")
    mode = filters.ChoiceFilter(label="Mode", choices=team_mode_choices)

    def with_player(self, waves: QuerySet[Wave], name: str, text: str) -> QuerySet[Wave]:
        theirs = with_aliases(Player.objects.matching(text), "lobby__parties__members")
        return waves.filter(pk__in=WaveLobby.objects.filter(theirs).values("wave"))
