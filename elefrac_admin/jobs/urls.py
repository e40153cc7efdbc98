from django.urls import path

from elefrac_admin.jobs import views

app_name = "jobs"
urlpatterns = [
    path("", views.JobList.as_view(), name="list"),
    path("<int:pk>/", views.JobPage.as_view(), name="job"),
    path("<int:pk>/apply/", views.ApplyPreview.as_view(), name="apply"),
    path("new/<slug:kind>/", views.StartJob.as_view(), name="start"),
    path("new/<slug:kind>/template.csv", views.BlankFile.as_view(), name="template"),
]
