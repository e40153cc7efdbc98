from argparse import ArgumentParser
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.management.base import ProductCommand
from matchmaking.models.queues import Splitter
from matchmaking.queues.editing import add_queue
from ratings.modes.editing import require_mode


class Command(ProductCommand):
    help = "Adds a queue that starts a game whenever it is full. Its page has its other settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--side-size", type=int, required=True, help="players on each side")
        parser.add_argument("--mode", help="default: the mode with the queue's name, or the most played")
        parser.add_argument("--split", choices=Splitter.values, help="default: balancer")
        parser.add_argument("--channel", help="the id of the Discord channel in which people sign up")

    def run(self, **options: Any) -> None:
        queue = add_queue(
            Actor.on_command_line(),
            options["name"].strip(),
            side_size=options["side_size"],
            mode=options["mode"] and require_mode(options["mode"]),
            split=options["split"],
            channel_id=options["channel"],
        )
        size = queue.side_size
        self.say(f"The queue {queue} plays {size}v{size} {queue.get_mode_display()}.")
