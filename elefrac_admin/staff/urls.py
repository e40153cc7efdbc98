from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from elefrac_admin.staff import login_views, two_factor_views, views
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.navigation import Link, Section

staff_patterns = [
    path("profile/", views.Profile.as_view(), name="profile"),
    path("profile/password/", views.ChangeOwnPassword.as_view(), name="own-password"),
    path("profile/two-factor/", two_factor_views.SetUp.as_view(), name="two-factor"),
    path("profile/two-factor/codes/", two_factor_views.RenewRecoveryCodes.as_view(), name="recovery-codes"),
    path("profile/two-factor/off/", two_factor_views.TurnOff.as_view(), name="two-factor-off"),
    path("staff/", views.AccountList.as_view(), name="accounts"),
    path("staff/new/", views.NewAccount.as_view(), name="new-account"),
    path("staff/<int:pk>/", views.ChangeRole.as_view(), name="account"),
    path("staff/<int:pk>/password/", views.SetPassword.as_view(), name="password"),
    path("staff/<int:pk>/reset-two-factor/", two_factor_views.Reset.as_view(), name="reset-two-factor"),
    path("staff/login-policy/", two_factor_views.ChangePolicy.as_view(), name="login-policy"),
]

urlpatterns = [
    path("login/", login_views.Login.as_view(), name="login"),
    path("login/code/", login_views.EnterCode.as_view(), name="login-code"),
    path("login/set-up/", login_views.SetUpAtLogin.as_view(), name="login-set-up"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("", include((staff_patterns, "staff"))),
]

LINKS = [Link(Section.MANAGE, 90, "Staff", "staff:accounts", Role.ADMIN)]
