from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.queues.views import people, pickups, queues, tiers

app_name = "queues"
urlpatterns = [
    path("pickups/", queues.QueueList.as_view(), name="list"),
    path("pickups/queues/new/", queues.NewQueue.as_view(), name="new"),
    path("pickups/queues/<int:pk>/", queues.QueuePage.as_view(), name="queue"),
    path("pickups/queues/<int:pk>/settings/", queues.EditQueue.as_view(), name="settings"),
    path("pickups/add/", pickups.AddToPickup.as_view(), name="add"),
    path("pickups/<int:pk>/", pickups.PickupPage.as_view(), name="pickup"),
    path("pickups/<int:pk>/act/", pickups.PickupAction.as_view(), name="act"),
    path("pickups/tiers/", tiers.TierBoard.as_view(), name="board"),
    path("pickups/tiers/save/", tiers.SaveTiers.as_view(), name="save-tiers"),
    path("pickups/tiers/history/", tiers.TierHistory.as_view(), name="history"),
    path("pickups/tiers/<int:pk>/", tiers.SetTier.as_view(), name="set-tier"),
    path("pickups/bans/", people.Bans.as_view(), name="bans"),
    path("pickups/bans/<int:pk>/lift/", people.LiftBan.as_view(), name="lift-ban"),
    path("pickups/trustees/", people.Trustees.as_view(), name="trustees"),
    path("pickups/trustees/<int:pk>/remove/", people.RemoveTrustee.as_view(), name="remove-trustee"),
]

LINKS = [Link(Section.MODERATE, 6, "Queues", "queues:list")]
