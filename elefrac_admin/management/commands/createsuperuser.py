from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.core.management.base import CommandError

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.schema import require_current_schema
from elefrac_admin.errors import Refusal
from elefrac_admin.staff.models import User


class Command(createsuperuser.Command):
    help = "Creates an admin account."
    requires_migrations_checks = False

    def add_arguments(self, parser: Any) -> None:
        super().add_arguments(parser)
        parser.add_argument("--email", default="", help="optional; the site sends no mail")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            require_current_schema()
        except Refusal as refusal:
            raise CommandError(refusal) from refusal
        super().handle(*args, **options)
        admin = User.objects.latest("pk")
        User.objects.filter(pk=admin.pk).update(email=options["email"])
        audit(Actor.on_command_line(), "Created an account", admin, "Role: Admin")
