from elefrac_admin.staff.roles import Role
from elefrac_admin.web.navigation import Link, Section

LINKS = [Link(Section.MANAGE, 90, "Staff", "staff:accounts", Role.ADMIN)]
