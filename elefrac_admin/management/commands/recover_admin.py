from argparse import ArgumentParser
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from elefrac_admin.management.base import ProductCommand
from elefrac_admin.staff.models import User
from elefrac_admin.staff.services import admins, recover_admin


class Command(ProductCommand):
    help = (
        "Lets a locked-out admin back in. It makes the account an admin, lifts any lockout, removes its "
        "two-factor login, and prints a new password."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def run(self, **options: Any) -> None:
        user = User.objects.filter(username=options["username"]).first()
        if not user:
            known = ", ".join(map(str, admins())) or "none"
            raise Refusal(f"There is no account called {options['username']!r}. The admins are: {known}.")
        self.stdout.write(recover_admin(Actor.on_command_line(), user))
        self.say(f"{user} is an admin, and can log in with that password. Change it afterwards.")
