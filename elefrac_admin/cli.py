import atexit
import gc
import os
import re
import sys
from io import TextIOWrapper

from django.core.exceptions import ImproperlyConfigured
from django.core.management import ManagementUtility, get_commands
from django.db import DatabaseError

from elefrac_admin import VERSION

OWN_PACKAGES = {"elefrac_admin", "ratings", "matchmaking"}
# Without these, the demo can never reach real data.
NOT_FOR_THE_DEMO = [
    "DATABASE_URL",
    "CELERY_BROKER_URL",
    "ELEFRAC_BACKUP_DIR",
    "ELEFRAC_WEBHOOK_URL",
    "ELEFRAC_DISCORD_TOKEN",
    "ELEFRAC_HTTPS",
]


class CommandLine(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        """Our own commands and what they do. Django would list bare names, most of them not ours."""
        if commands_only or self.settings_exception:
            return super().main_help_text(commands_only)
        own = sorted(name for name, app in get_commands().items() if app.partition(".")[0] in OWN_PACKAGES)
        summaries = (re.split(r"\.\s", self.fetch_command(name).help)[0].rstrip(".") for name in own)
        lines = [f"  {name:<21}{summary}" for name, summary in zip(own, summaries, strict=True)]
        more = "`help COMMAND` gives its options. `help --commands` lists Django's too, such as migrate."
        return "\n".join([f"Usage: {self.prog_name} COMMAND", "", *lines, "", more])


def collect_garbage_rarely() -> None:
    """Bulk work makes millions of short-lived tuples, and by default Python collects after every 700."""
    gc.set_threshold(50_000, 20, 20)
    # Its last collections, on the way out, would take a quarter of a short command's time.
    atexit.register(gc.freeze)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):  # Django would give its own
        print(VERSION)
        return
    if arguments[:1] == ["demo"]:  # before the settings load
        os.environ["ELEFRAC_DEMO"] = "true"
        for name in NOT_FOR_THE_DEMO:
            os.environ.pop(name, None)
    if isinstance(sys.stdout, TextIOWrapper):  # exports are UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    collect_garbage_rarely()
    try:
        CommandLine(["elefrac-admin", *arguments]).execute()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except DatabaseError as error:
        sys.exit(f"The database cannot be used: {error}")
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
