from argparse import ArgumentParser
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.management.base import ProductCommand
from matchmaking.discord.connecting import connect, invitation, set_trustee_role
from matchmaking.models import Guild


class Command(ProductCommand):
    help = (
        "Connects the running site to the bot in ELEFRAC_DISCORD_TOKEN, and prints the link that invites it."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("site_url", help="such as https://ratings.example.org")
        parser.add_argument(
            "--guild", action="append", required=True, help="the id of a Discord server to serve"
        )
        parser.add_argument("--trustee-role", help="the id of a role whose members are trustees")

    def run(self, **options: Any) -> None:
        actor = Actor.on_command_line()
        app = connect(actor, options["site_url"], options["guild"])
        self.say("Discord is connected. Open this link to invite the bot, and then give a queue its channel.")
        for guild in Guild.objects.filter(guild_id__in=options["guild"]):
            if options["trustee_role"] is not None:
                set_trustee_role(actor, guild, options["trustee_role"])
            self.stdout.write(invitation(app, guild))
