from elefrac_admin.web.navigation import Link, Section

LINKS = [
    Link(Section.BROWSE, 10, "Overview", "overview"),
    Link(Section.BROWSE, 30, "Matches", "matches"),
]
