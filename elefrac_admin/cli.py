import os
import sys
from io import TextIOWrapper

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError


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
