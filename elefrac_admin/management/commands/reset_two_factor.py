from argparse import ArgumentParser
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from elefrac_admin.management.base import ProductCommand
from elefrac_admin.staff import two_factor
from elefrac_admin.staff.models import User


class Command(ProductCommand):
    help = "Removes an account's two-factor login, for when no admin can log in to do it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def run(self, **options: Any) -> None:
        user = User.objects.filter(username=options["username"]).first()
        if not user:
            raise Refusal(f"There is no account called {options['username']!r}.")
        two_factor.reset(Actor.on_command_line(), user)
        self.say(f"{user} is logged out, and can set up two-factor login anew.")
