from django.urls import path

from elefrac_admin.web.navigation import Link, Section
from matchmaking.queues.views import pickups, tiers

app_name = "queues"
urlpatterns = [
    path("pickups/", pickups.PickupList.as_view(), name="list"),
    path("pickups/add/", pickups.AddToPickup.as_view(), name="add"),
    path("pickups/<int:pk>/", pickups.PickupPage.as_view(), name="pickup"),
    path("pickups/<int:pk>/act/", pickups.PickupAction.as_view(), name="act"),
    path("pickups/tiers/", tiers.TierBoard.as_view(), name="board"),
    path("pickups/tiers/save/", tiers.SaveTiers.as_view(), name="save-tiers"),
    path("pickups/tiers/history/", tiers.TierHistory.as_view(), name="history"),
    path("pickups/tiers/<int:pk>/", tiers.SetTier.as_view(), name="set-tier"),
    path("pickups/trustees/", pickups.Trustees.as_view(), name="trustees"),
    path("pickups/trustees/<int:pk>/remove/", pickups.RemoveTrustee.as_view(), name="remove-trustee"),
]

LINKS = [Link(Section.OTHER_METHODS, 20, "Tier pickups", "queues:list")]
