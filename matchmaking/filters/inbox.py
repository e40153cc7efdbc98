import django_filters as filters
from django.db.models import Q, QuerySet

from elefrac_admin.web.filters import DayFilter, YesNoFilter
from matchmaking.models import ApiKey, ReceivedResult
from matchmaking.services.delivery import LOBBY_STATES, rated_results
from ratings.models import MODE_CHOICES


class ResultFilter(filters.FilterSet):
    q = filters.CharFilter(label="Match id", method="search")
    status = filters.ChoiceFilter(label="Status", choices=ReceivedResult.Status.choices)
    server = filters.ModelChoiceFilter(label="Server", queryset=ApiKey.objects.order_by("name"))
    rated = YesNoFilter(label="Rated", method="rated_or_not")
    since = DayFilter("received_at", "gte", label="From")
    until = DayFilter("received_at", "lte", label="To")

    def search(self, results: QuerySet[ReceivedResult], name: str, text: str) -> QuerySet[ReceivedResult]:
        return results.filter(Q(claimed_id__icontains=text) | Q(filed_under__icontains=text))

    def rated_or_not(
        self, results: QuerySet[ReceivedResult], name: str, rated: bool
    ) -> QuerySet[ReceivedResult]:
        return (results.filter if rated else results.exclude)(pk__in=rated_results())


class LobbyFilter(filters.FilterSet):
    q = filters.CharFilter("external_id", "icontains", label="Match id")
    state = filters.ChoiceFilter(label="Result", choices=list(LOBBY_STATES.items()))
    server = filters.ModelChoiceFilter(label="Server", queryset=ApiKey.objects.order_by("name"))
    mode = filters.ChoiceFilter(label="Mode", choices=MODE_CHOICES)
    since = DayFilter("formed_at", "gte", label="From")
    until = DayFilter("formed_at", "lte", label="To")
