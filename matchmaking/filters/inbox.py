import django_filters as filters
from django.db.models import QuerySet

from elefrac_admin.db.searching import with_id_like
from elefrac_admin.web.filters import DayFilter, YesNoFilter
from matchmaking.models import ApiKey, Lobby, ReceivedResult
from matchmaking.services.servers.delivery import LOBBY_STATES, in_state, is_rated
from ratings.models import mode_choices

UNDOABLE = [status for status in ReceivedResult.Status if ReceivedResult(status=status).can_be_undone]


class ResultFilter(filters.FilterSet):
    q = filters.CharFilter(label="Match id", method="search")
    status = filters.ChoiceFilter(label="Status", choices=ReceivedResult.Status.choices)
    server = filters.ModelChoiceFilter(label="Server", queryset=ApiKey.objects.order_by("name"))
    rated = YesNoFilter(label="Rated", method="rated_or_not")
    undoable = YesNoFilter(label="Can be undone", method="undoable_or_not")
    since = DayFilter("received_at", "gte", label="From")
    until = DayFilter("received_at", "lte", label="To")

    def search(self, results: QuerySet[ReceivedResult], name: str, text: str) -> QuerySet[ReceivedResult]:
        return with_id_like(results, text, "claimed_id", "filed_under")

    def rated_or_not(
        self, results: QuerySet[ReceivedResult], name: str, rated: bool
    ) -> QuerySet[ReceivedResult]:
        return results.filter(is_rated() if rated else ~is_rated())

    def undoable_or_not(
        self, results: QuerySet[ReceivedResult], name: str, undoable: bool
    ) -> QuerySet[ReceivedResult]:
        return (results.filter if undoable else results.exclude)(status__in=UNDOABLE)


class LobbyFilter(filters.FilterSet):
    q = filters.CharFilter(label="Match id", method="search")
    state = filters.ChoiceFilter(label="Result", choices=list(LOBBY_STATES.items()), method="with_state")
    server = filters.ModelChoiceFilter(label="Server", queryset=ApiKey.objects.order_by("name"))
    mode = filters.ChoiceFilter(label="Mode", choices=mode_choices)
    since = DayFilter("formed_at", "gte", label="From")
    until = DayFilter("formed_at", "lte", label="To")

    def search(self, lobbies: QuerySet[Lobby], name: str, text: str) -> QuerySet[Lobby]:
        return with_id_like(lobbies, text, "external_id")

    def with_state(self, lobbies: QuerySet[Lobby], name: str, state: str) -> QuerySet[Lobby]:
        return in_state(lobbies, state)
