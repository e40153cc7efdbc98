from typing import Any

from django import forms

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.db.searching import with_id_like
from elefrac_admin.web.pages import Page
from matchmaking.services.reviews.match_list import listed_matches
from matchmaking.tables.matches import MatchTable
from ratings.models import Generation, Player, PlayerRating
from ratings.tables.players import PlayerTable

RESULTS_SHOWN = 10


class SearchForm(forms.Form):
    q = forms.CharField(max_length=MAX_TEXT_LENGTH)


class Search(Page):
    template_name = "matchmaking/search.html"

    def content(self) -> dict[str, Any]:
        form = SearchForm(self.request.GET)
        if not form.is_valid():
            return {}
        text, live = form.cleaned_data["q"], Generation.live()
        ratings = PlayerRating.objects.filter(generation=live, player__in=Player.objects.matching(text))
        players = PlayerTable(ratings.select_related("player"), prefix="p-")
        matches = MatchTable(with_id_like(listed_matches(live), text, "external_id"), prefix="m-")
        return {
            "query": text,
            "players": players.for_request(self.request, RESULTS_SHOWN),
            "matches": matches.for_request(self.request, RESULTS_SHOWN),
        }
