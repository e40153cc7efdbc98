import os
import sys
from io import TextIOWrapper

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["demo"]:
        # Settled before the settings load, so that the demo can never reach real data.
        os.environ["ELEFRAC_DEMO"] = "true"
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("CELERY_BROKER_URL", None)
    if isinstance(sys.stdout, TextIOWrapper):  # exports are UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        execute_from_command_line(["elefrac-admin", *arguments])
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OperationalError as error:
        sys.exit(f"The database cannot be used: {error}")
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
