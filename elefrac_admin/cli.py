import gc
import os
import sys
from io import TextIOWrapper

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError


def collect_garbage_rarely() -> None:
    """Bulk work makes millions of short-lived tuples, and by default Python collects after every 700."""
    gc.set_threshold(50_000, 20, 20)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["demo"]:
        # Settled before the settings load, so that the demo can never reach real data.
        os.environ["ELEFRAC_DEMO"] = "true"
        for name in (
            "DATABASE_URL",
            "CELERY_BROKER_URL",
            "ELEFRAC_BACKUP_DIR",
            "ELEFRAC_WEBHOOK_URL",
            "ELEFRAC_HTTPS",
        ):
            os.environ.pop(name, None)
    if isinstance(sys.stdout, TextIOWrapper):  # exports are UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    collect_garbage_rarely()
    try:
        execute_from_command_line(["elefrac-admin", *arguments])
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except DatabaseError as error:
        sys.exit(f"The database cannot be used: {error}")
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
