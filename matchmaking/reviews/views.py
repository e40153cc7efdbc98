from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Page
from matchmaking.models import ReceivedResult
from matchmaking.reviews.match import case_about, corrections_of, review_match
from matchmaking.reviews.match_list import listed_matches
from matchmaking.reviews.tables import MatchFilter, MatchTable
from ratings.kills.views import feed_table
from ratings.models import Generation, Match


class MatchList(ListPage):
    template_name = "reviews/matches.html"
    table_class = MatchTable
    filterset_class = MatchFilter
    export_name = "matches"
    slow_filters, most_tried = ("maker",), 5000

    def rows(self) -> QuerySet[Match]:
        return listed_matches(Generation.live())


class MatchPage(Page):
    template_name = "reviews/match.html"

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
