from django.urls import path

from elefrac_admin.jobs import views
from elefrac_admin.web.navigation import Link, Section

app_name = "jobs"
urlpatterns = [
    path("jobs/", views.JobList.as_view(), name="list"),
    path("jobs/<int:pk>/", views.JobPage.as_view(), name="job"),
    path("jobs/<int:pk>/apply/", views.ApplyPreview.as_view(), name="apply"),
    path("jobs/<int:pk>/encoding/", views.ChooseEncoding.as_view(), name="encoding"),
    path("jobs/new/<slug:kind>/", views.StartJob.as_view(), name="start"),
    path("jobs/new/<slug:kind>/template.csv", views.BlankFile.as_view(), name="template"),
]

LINKS = [Link(Section.MANAGE, 10, "Jobs", "jobs:list")]
