"""Loads the product once, which takes seconds, and forks a process for each request on standard input."""

import gc
import json
import os
import pkgutil
import runpy
import signal
import sys
import traceback
from importlib import import_module

import django
from django.apps import apps
from django.conf import settings
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse

from tests.support.faults import stepping

CELERY_MODULES = [
    "celery.bin.celery",
    "celery.apps.worker",
    "celery.concurrency.prefork",
    "celery.worker.consumer",
    "kombu.transport.redis",
]


def main():
    _load()
    children = set()
    for line in sys.stdin:
        request = json.loads(line)
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            children.discard(ended)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        elif answer := os.fork():
            children.add(answer)
        else:
            os._exit(_run(**request))
        print(json.dumps(answer), flush=True)
    for child in children:
        os.killpg(child, signal.SIGKILL)
    os._exit(0)  # tidying up the interpreter would take a second


def _load():
    django.setup()
    MigrationLoader(None)
    for name in (settings.ROOT_URLCONF, *CELERY_MODULES):
        import_module(name)
    for package in (app.module for app in apps.get_app_configs() if app.name in ("ratings", "matchmaking")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    for model in apps.get_models():
        model._meta.get_fields()
    reverse("login")
    gc.freeze()


def _run(module, arguments, stdout, stderr):
    try:
        os.setsid()
        for number, path in enumerate([os.devnull, stdout, stderr]):
            os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
        sys.argv = [module, *arguments]
        stepping.begin(arguments[0])
        runpy.run_module(module, run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        return int(bool(stop.code))
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    main()
