from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from elefrac_admin.staff import views

staff_patterns = [
    path("profile/", views.Profile.as_view(), name="profile"),
    path("profile/password/", views.ChangeOwnPassword.as_view(), name="own-password"),
    path("staff/", views.AccountList.as_view(), name="accounts"),
    path("staff/new/", views.NewAccount.as_view(), name="new-account"),
    path("staff/<int:pk>/", views.ChangeRole.as_view(), name="account"),
    path("staff/<int:pk>/password/", views.SetPassword.as_view(), name="password"),
]

urlpatterns = [
    path("login/", LoginView.as_view(template_name="staff/login.html"), name="login"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("", include((staff_patterns, "staff"))),
]
