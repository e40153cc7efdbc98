from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Page
from matchmaking.filters.matches import MatchFilter
from matchmaking.models import ReceivedResult
from matchmaking.services.cases.handling import case_about
from matchmaking.services.reviews.correction import corrections_of
from matchmaking.services.reviews.match import review_match
from matchmaking.services.reviews.match_list import listed_matches
from matchmaking.tables.matches import MatchTable
from ratings.models import Generation, Match
from ratings.views.kills import feed_table


class MatchList(ListPage):
    template_name = "matchmaking/matches.html"
    table_class = MatchTable
    filterset_class = MatchFilter
    export_name = "matches"

    def rows(self) -> QuerySet[Match]:
        return listed_matches(Generation.live())


class MatchPage(Page):
    template_name = "matchmaking/match.html"

    def content(self) -> dict[str, Any]:
        match = get_object_or_404(Match, pk=self.kwargs["pk"])
        received = ReceivedResult.objects.filter(filed_under=match.external_id, fingerprint=match.fingerprint)
        return {
            "match": match,
            "case": case_about(match),
            "corrections": corrections_of(match),
            "review": review_match(match),
            "feed": feed_table(match, self.request),
            "received": received.order_by("pk").first(),
        }
