from elefrac_admin.staff.roles import Role
from elefrac_admin.web.navigation import Link, Section

LINKS = [
    Link(Section.BROWSE, 20, "Players", "ratings:players"),
    Link(Section.BROWSE, 40, "Drift", "ratings:drift"),
    Link(Section.MANAGE, 95, "Settings", "ratings:settings", Role.ADMIN),
    Link(Section.OTHER_METHODS, 30, "Kill skill", "ratings:kill-skill"),
    Link(Section.OTHER_METHODS, 40, "Tournaments", "ratings:season_table"),
]
