from django.urls import include, path

from matchmaking.views import (
    cases,
    corrections,
    health,
    imports,
    inbox,
    lab,
    leads,
    pickups,
    play,
    servers,
    tiers,
    waves,
)
from matchmaking.views.matches import MatchList, MatchPage
from matchmaking.views.overview import Overview
from matchmaking.views.search import Search
from ratings.models import MatchImport, Player

inbox_patterns = [
    path("", inbox.HeldResults.as_view(), name="held"),
    path("act/", inbox.InboxAction.as_view(), name="act"),
    path("to-check/", inbox.MatchesToCheck.as_view(), name="to-check"),
    path("results/", inbox.ResultList.as_view(), name="results"),
    path("results/<int:pk>/", inbox.ResultPage.as_view(), name="result"),
    path("results/<int:pk>/mend/", inbox.MendResult.as_view(), name="mend"),
    path("lobbies/", inbox.LobbyList.as_view(), name="lobbies"),
    path("lobbies/<int:pk>/", inbox.LobbyPage.as_view(), name="lobby"),
]
server_patterns = [
    path("", servers.KeyList.as_view(), name="keys"),
    path("new/", servers.NewKey.as_view(), name="new"),
    path("<int:pk>/revoke/", servers.RevokeKey.as_view(), name="revoke"),
    path("webhook/try-again/", servers.TryWebhookAgain.as_view(), name="try-webhook"),
]
case_patterns = [
    path("", cases.CaseQueue.as_view(), name="queue"),
    path("find/", cases.Finder.as_view(), name="find"),
    path("new/<int:pk>/", cases.Complaint.as_view(), name="complaint"),
    path("staff-link/<int:pk>/", cases.LinkStaff.as_view(), name="link-staff"),
    path("<int:pk>/", cases.CasePage.as_view(), name="case"),
    path("<int:pk>/act/", cases.CaseAction.as_view(), name="act"),
]
lead_patterns = [
    path("", leads.LeadList.as_view(), name="list"),
    path("<int:pk>/act/", leads.LeadAction.as_view(), name="act"),
]
correction_patterns = [
    path("", corrections.CorrectionList.as_view(), name="list"),
    path("match/<int:pk>/<slug:kind>/", corrections.Propose.as_view(), name="for-match"),
    path("player/<int:pk>/<slug:kind>/", corrections.Propose.as_view(about=Player), name="for-player"),
    path("import/<int:pk>/<slug:kind>/", corrections.Propose.as_view(about=MatchImport), name="for-import"),
    path("rework/<int:pk>/", corrections.ProposeRework.as_view(), name="rework"),
    path("<int:pk>/", corrections.CorrectionPage.as_view(), name="correction"),
    path("<int:pk>/decide/", corrections.Decide.as_view(), name="decide"),
]
import_patterns = [
    path("", imports.ImportList.as_view(), name="list"),
    path("job/<int:pk>/mapping/", imports.MappingPage.as_view(), name="mapping"),
    path("job/<int:pk>/again/", imports.TryAnotherWay.as_view(), name="again"),
    path("job/<int:pk>/left-out.csv", imports.RowsLeftOut.as_view(), name="left-out"),
]
play_patterns = [
    path("", play.WhoIsHere.as_view(), name="start"),
    path("found/", play.FoundPlayers.as_view(), name="found"),
    path("result/", play.PastResult.as_view(), name="past"),
    path("apart/", play.Pairs.as_view(), name="pairs"),
    path("apart/<int:pk>/remove/", play.RemovePair.as_view(), name="remove-pair"),
    path("<int:pk>/", play.GamePage.as_view(), name="game"),
    path("<int:pk>/act/", play.GameAction.as_view(), name="act"),
]
health_patterns = [
    path("", health.BacktestPage.as_view(), name="backtest"),
    path("advice/<int:pk>/dismiss/", health.DismissAdvice.as_view(), name="dismiss"),
    path("calibration/", health.CalibrationPage.as_view(), name="calibration"),
    path("favoured/", health.FavouredPage.as_view(), name="favoured"),
    path("drift/", health.DriftSourcesPage.as_view(), name="drift"),
]
lab_patterns = [
    path("", lab.Lab.as_view(), name="lab"),
    path("<int:pk>/", lab.RuleSetPage.as_view(), name="rule-set"),
    path("<int:pk>/edit/", lab.EditRuleSet.as_view(), name="edit"),
    path("<int:pk>/act/", lab.RuleSetAction.as_view(), name="act"),
]
pickup_patterns = [
    path("", pickups.PickupList.as_view(), name="list"),
    path("add/", pickups.AddToPickup.as_view(), name="add"),
    path("<int:pk>/", pickups.PickupPage.as_view(), name="pickup"),
    path("<int:pk>/act/", pickups.PickupAction.as_view(), name="act"),
    path("tiers/", tiers.TierBoard.as_view(), name="board"),
    path("tiers/save/", tiers.SaveTiers.as_view(), name="save-tiers"),
    path("tiers/history/", tiers.TierHistory.as_view(), name="history"),
    path("tiers/<int:pk>/", tiers.SetTier.as_view(), name="set-tier"),
    path("trustees/", pickups.Trustees.as_view(), name="trustees"),
    path("trustees/<int:pk>/remove/", pickups.RemoveTrustee.as_view(), name="remove-trustee"),
]
wave_patterns = [
    path("", waves.WaveList.as_view(), name="list"),
    path("comparison/", waves.ComparisonPage.as_view(), name="comparison"),
    path("<int:pk>/", waves.WavePage.as_view(), name="wave"),
]

urlpatterns = [
    # No namespace: these are the site's own top-level pages, which the shell and `ratings` link to by name.
    path("", Overview.as_view(), name="overview"),
    path("search/", Search.as_view(), name="search"),
    path("matches/", MatchList.as_view(), name="matches"),
    path("matches/<int:pk>/", MatchPage.as_view(), name="match"),
    path("play/", include((play_patterns, "play"))),
    path("cases/", include((case_patterns, "cases"))),
    path("leads/", include((lead_patterns, "leads"))),
    path("corrections/", include((correction_patterns, "corrections"))),
    path("imports/", include((import_patterns, "imports"))),
    path("health/", include((health_patterns, "health"))),
    path("lab/", include((lab_patterns, "lab"))),
    path("inbox/", include((inbox_patterns, "inbox"))),
    path("servers/", include((server_patterns, "servers"))),
    path("pickups/", include((pickup_patterns, "pickups"))),
    path("waves/", include((wave_patterns, "waves"))),
    path("api/v1/", include("matchmaking.api.urls")),
]
