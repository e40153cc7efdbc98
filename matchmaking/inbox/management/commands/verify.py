from elefrac_admin.management.base import JobCommand


class Command(JobCommand):
    kind = "verify"
