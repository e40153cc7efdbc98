from typing import Any

from django.conf import settings
from django.core import checks

from elefrac_admin.checks import TAG
from elefrac_admin.errors import Refusal
from elefrac_admin.management.base import ProductCommand
from elefrac_admin.wording import counted


class Command(ProductCommand):
    help = "Checks the installation, and says how to mend each problem."
    needs_database = False

    def run(self, **options: Any) -> None:
        tags = [TAG, checks.Tags.security] if settings.HTTPS else [TAG]
        found = checks.run_checks(tags=tags, include_deployment_checks=True, databases=["default"])
        problems = sorted(
            (one for one in found if not one.is_silenced()), key=lambda one: (-one.level, one.id or "")
        )
        for problem in problems:
            self.stdout.write(f"{'Problem' if problem.is_serious() else 'Warning'}: {problem.msg}")
            if problem.hint:
                self.stdout.write(f"    {problem.hint}")
        if serious := sum(problem.is_serious() for problem in problems):
            raise Refusal(f"Found {counted(serious, 'problem')}.")
        self.stdout.write("The folders, disk, database, worker, schedule and last backup are in order.")
