from elefrac_admin.web.navigation import Link, Section

LINKS = [Link(Section.MANAGE, 10, "Jobs", "jobs:list")]
