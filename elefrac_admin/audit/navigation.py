from elefrac_admin.web.navigation import Link, Section

LINKS = [Link(Section.MANAGE, 80, "Audit log", "audit:log")]
