from django.urls import path

from elefrac_admin.db.prepared import prepared_count
from elefrac_admin.web.navigation import Link, Section
from matchmaking.cases import views
from matchmaking.models import Case

app_name = "cases"
urlpatterns = [
    path("cases/", views.CaseQueue.as_view(), name="queue"),
    path("cases/find/", views.Finder.as_view(), name="find"),
    path("cases/new/<int:pk>/", views.Complaint.as_view(), name="complaint"),
    path("cases/staff-link/<int:pk>/", views.LinkStaff.as_view(), name="link-staff"),
    path("cases/<int:pk>/", views.CasePage.as_view(), name="case"),
    path("cases/<int:pk>/reply/", views.SendReply.as_view(), name="reply"),
    path("cases/<int:pk>/act/", views.CaseAction.as_view(), name="act"),
]

LINKS = [
    Link(
        Section.MODERATE,
        10,
        "Cases",
        "cases:queue",
        waiting=prepared_count(lambda: Case.objects.filter(status=Case.Status.OPEN)),
    )
]
