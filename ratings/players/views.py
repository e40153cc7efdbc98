from django.db.models import QuerySet

from elefrac_admin.web.lists import ListPage
from ratings.models import Generation, PlayerRating
from ratings.players.last_played import with_last_day
from ratings.players.tables import PlayerFilter, PlayerTable


class PlayerList(ListPage):
    template_name = "players/list.html"
    table_class = PlayerTable
    filterset_class = PlayerFilter
    export_name = "players"

    def rows(self) -> QuerySet[PlayerRating]:
        live = Generation.live()
        ratings = PlayerRating.objects.filter(generation=live).defer("origin_record", "ledger_ends")
        return with_last_day(ratings).select_related("player")
