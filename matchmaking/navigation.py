from elefrac_admin.staff.roles import Role
from elefrac_admin.web.navigation import Link, Section
from matchmaking.models import Case
from matchmaking.services.servers.delivery import held_results
from ratings.models import Correction

LINKS = [
    Link(Section.BROWSE, 10, "Overview", "overview"),
    Link(Section.BROWSE, 30, "Matches", "matches"),
    Link(Section.BROWSE, 50, "Health", "health:backtest"),
    Link(Section.MANAGE, 15, "Rules lab", "lab:lab"),
    Link(Section.MODERATE, 5, "Run a game", "play:start", Role.MODERATOR),
    Link(
        Section.MODERATE,
        10,
        "Cases",
        "cases:queue",
        waiting=lambda: Case.objects.filter(status=Case.Status.OPEN).count(),
    ),
    Link(Section.MODERATE, 20, "Leads", "leads:list"),
    Link(
        Section.MODERATE,
        30,
        "Corrections",
        "corrections:list",
        waiting=lambda: Correction.objects.waiting().count(),
    ),
    Link(Section.MANAGE, 5, "Results inbox", "inbox:held", waiting=lambda: held_results().count()),
    Link(Section.MANAGE, 8, "Imports", "imports:list"),
    Link(Section.MANAGE, 20, "Servers", "servers:keys"),
    Link(Section.OTHER_METHODS, 10, "Queue waves", "waves:list"),
    Link(Section.OTHER_METHODS, 20, "Tier pickups", "pickups:list"),
]
