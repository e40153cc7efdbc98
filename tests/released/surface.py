"""Describes what programs may rely on, as a set of short facts about each subject.

A release must keep every fact of an earlier one, and add none that starts with "requires" to an earlier
subject. Run by the released code, this prints the record that `test_surface.py` compares with:

    python -m tests.released.surface > tests/released/format_1/surface.json
"""

import ast
import hashlib
import inspect
import json
import os
import pkgutil
import re
import runpy
import typing
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path
from unittest import mock

import django
from celery import current_app
from django.apps import apps
from django.core.management import BaseCommand, call_command, get_commands, load_command_class
from django.db.migrations.loader import MigrationLoader
from django.db.models import Manager
from django.urls import get_resolver

PACKAGES = ("elefrac_admin", "ratings", "matchmaking")
MODULES = """
    ratings.core.rules  ratings.core.records  ratings.core.glicko2  ratings.core.replay  ratings.core.compiled
    ratings.core.rating_models  ratings.core.ledger  ratings.core.event_points  ratings.core.kill_skill
    matchmaking.core.rules  matchmaking.core.splits  matchmaking.core.tier_draft  matchmaking.core.leads
    matchmaking.core.queue_wave  ratings.services.ledger_reading  ratings.models  matchmaking.models
"""


def describe(python_names):
    """`python_names` are given, not found, because an old name may now be imported from a new module."""
    parts = [_commands(), _printed(), _variables(), _files(), _pages(), _api(), _tasks(), _migrations()]
    return gathered(*parts, *map(python_facts, python_names))


def gathered(*parts):
    surface = {}
    for part in parts:
        for subject, facts in part:
            surface.setdefault(subject, set()).update(facts)
    return surface


def broken_promises(released, present):
    broken = []
    for subject, facts in released.items():
        if subject not in present:
            broken.append(f"{subject} is gone")
            continue
        demands, old_demands = ({fact for fact in of if _is_demand(fact)} for of in (present[subject], facts))
        broken += [
            f"{subject} no longer {fact}" for fact in sorted(set(facts) - old_demands - present[subject])
        ]
        broken += [f"{subject} now {fact}" for fact in sorted(demands - old_demands)]
    return broken


def python_names_in(surface):
    return [subject for subject in surface if re.fullmatch(r"[\w.]+:\w+", subject)]


def _is_demand(fact):
    return fact.startswith("requires ")


def _is_ours(name):
    return name.partition(".")[0] in PACKAGES


def _commands():
    of_every_command = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    for name, app in get_commands().items():
        if _is_ours(app):
            parser = load_command_class(app, name).create_parser("", name)
            actions = [action for action in parser._actions if action.dest not in of_every_command]
            positions = [action for action in actions if not action.option_strings]
            facts = [f"takes {action.dest} at {position}" for position, action in enumerate(positions)]
            for action in actions:
                for flag in action.option_strings:
                    facts.append(f"takes {flag}" + (" alone" if action.nargs == 0 else " with a value"))
                    facts += [f"takes {flag} {choice}" for choice in action.choices or []]
                if action.required:
                    facts.append(f"requires {action.dest}")
            yield f"command {name}", facts


def _printed():
    """The columns and keys in what commands print. It fills the database."""
    from tests.support.history import command, import_matches, with_file

    matches, _ = command("simulate", "--players", 12, "--matches", 60)
    import_matches(matches)
    exports = ("export_ratings", "export_kill_skill", "export_event_points")
    for name, table in {"simulate": matches, **{name: command(name)[0] for name in exports}}.items():
        columns = table.splitlines()[0].split(",")
        yield f"command {name}", [f"prints {column} at {position}" for position, column in enumerate(columns)]
    printed = {name: command(name, "--json")[0] for name in ("backtest", "compare_models")}
    printed["balance"], _ = with_file("balance", "player_id,rating\nash,1000\nbirch,1100\n")
    for name, text in printed.items():
        yield f"command {name}", [f"prints {key}" for key in _keys(json.loads(text))]


def _keys(value):
    """Those that are names. Others, such as a week, depend on the simulated rows."""
    if isinstance(value, list):
        return {key for each in value for key in _keys(each)}
    if not isinstance(value, dict):
        return set()
    named = [key for key in value if key.isidentifier()]
    return {*named, *(f"{key}.{inner}" for key in named for inner in _keys(value[key]))}


def _variables():
    read, environ = set(), type(os.environ)
    look_up = environ.__getitem__
    with mock.patch.object(environ, "__getitem__", lambda self, name: read.add(name) or look_up(self, name)):
        runpy.run_path(import_module("elefrac_admin.settings").__file__)
    yield "the environment", [f"sets {name}" for name in read if re.match("ELEFRAC_|DATABASE_|CELERY_", name)]


def _files():
    from elefrac_admin.jobs.registry import KINDS
    from matchmaking.lobbies.party_files import LOBBY_FILE

    current_app.loader.import_default_modules()
    forms = [kind.form for kind in KINDS.values()]
    for layout in [LOBBY_FILE, *(form.layout for form in forms if getattr(form, "layout", None))]:
        yield f"file of {layout.name}", [f"has {column.name}" for column in layout.columns]
        yield (
            f"file of {layout.name}",
            [f"requires {column.name}" for column in layout.columns if column.required],
        )
    for kind in KINDS.values():
        if kind.form:
            yield f"form of the job {kind.name}", _form_facts(kind.form)


def _pages(patterns=None, prefix="/"):
    from matchmaking.corrections.forms import FORMS

    if patterns is None:
        for kind, form in (item for of_subject in FORMS.values() for item in of_subject.items()):
            yield f"form of the correction {kind}", _form_facts(form)
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"<(\w+:)?\w+>", "<>", str(pattern.pattern))
        if hasattr(pattern, "url_patterns"):
            yield from _pages(pattern.url_patterns, route)
            continue
        view = getattr(pattern.callback, "view_class", None)
        facts = [f"answers {method}" for method in ("get", "post") if hasattr(view, method)]
        facts += _form_facts(getattr(view, "form_class", None))
        facts += [
            f"filters by {name}"
            for name in getattr(getattr(view, "filterset_class", None), "base_filters", [])
        ]
        if getattr(view, "export_name", ""):
            columns = view.table_class.base_columns.items()
            facts += [f"exports {name}" for name, column in columns if not column.exclude_from_export]
        yield f"route {route}", facts


def _form_facts(form):
    fields = getattr(form, "base_fields", {})
    return [f"takes {name}" for name in fields] + [
        f"requires {name}" for name in fields if fields[name].required
    ]


def _api():
    from matchmaking.results.api import api

    described = json.loads(json.dumps(api.get_openapi_schema()))

    def parts(schema, path):
        """Each object, list and value in a schema, with the path that leads to it."""
        if "$ref" in schema:
            schema = described["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        yield path, schema
        for choice in schema.get("anyOf", []) + schema.get("allOf", []) + schema.get("oneOf", []):
            yield from parts(choice, path)
        if "items" in schema:
            yield from parts(schema["items"], f"{path}[]")
        for name, field in schema.get("properties", {}).items():
            yield from parts(field, f"{path}.{name}")

    for address, methods in described["paths"].items():
        for method, call in methods.items():
            bodies = {"request": call.get("requestBody"), "answer": call["responses"]["200"]}
            for name, body in bodies.items():
                for path, schema in (
                    parts(body["content"]["application/json"]["schema"], name) if body else []
                ):
                    facts = [f"may be {value}" for value in schema.get("enum", [])]
                    if schema.get("type", "null") != "null":
                        facts.append(f"may be of type {schema['type']}")
                    verb = "requires" if name == "request" else "always has"
                    facts += [f"{verb} {field}" for field in schema.get("required", [])]
                    yield f"{method.upper()} {address} {path}", facts


def _tasks():
    current_app.loader.import_default_modules()
    yield "Celery", [f"runs {name}" for name in current_app.tasks if not name.startswith("celery.")]


def _migrations():
    """One that loads has found all that it imports."""
    for (app, name), migration in MigrationLoader(None).disk_migrations.items():
        if _is_ours(apps.get_app_config(app).name):
            source = Path(inspect.getfile(type(migration))).read_text(encoding="utf-8")
            yield f"migration {app}.{name}", [f"has the digest {hashlib.sha256(source.encode()).hexdigest()}"]


def python_facts(name):
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return
    yield name, _signature(found)
    if inspect.isclass(found):
        members = _members(found)
        yield name, [f"has {member}" for member in members]
        if issubclass(found, Enum):
            yield name, [f"has {member.name} as {member.value!r}" for member in found]
        for member in members:
            value = getattr(found, member, None)
            if isinstance(value, Manager):
                yield f"{name}.{member}", [f"has {method}" for method in _members(value._queryset_class)]
            elif _is_our_function(value):
                yield f"{name}.{member}", _signature(value)


def _members(cls):
    if hasattr(cls, "_meta"):
        fields = [field.name for field in cls._meta.get_fields()]
        own = [name for name, value in _own_attributes(cls) if _is_declared(value)]
        return _public([*fields, *own, "objects"])
    return _public([*dict(_own_attributes(cls)), *inspect.get_annotations(cls)])


def _own_attributes(cls):
    return [item for base in cls.__mro__ if _is_ours(base.__module__) for item in vars(base).items()]


def _is_declared(value):
    """As against what Django adds to every model."""
    if inspect.isclass(value):
        return issubclass(value, Enum)
    return isinstance(value, property | cached_property | classmethod | staticmethod) or _is_our_function(
        value
    )


def _is_our_function(value):
    return inspect.isroutine(value) and _is_ours(getattr(value, "__module__", None) or "")


def _public(names):
    return sorted({name for name in names if not name.startswith("_")})


def _signature(value):
    is_plain_class = inspect.isclass(value) and not issubclass(value, Enum | Exception)
    if not (_is_our_function(value) or (is_plain_class and _is_ours(value.__module__))):
        return []
    facts = []
    parameters = [each for name, each in inspect.signature(value).parameters.items() if name != "self"]
    for position, parameter in enumerate(parameters):
        name, default = parameter.name, parameter.default
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            facts.append(f"takes any {parameter.kind.description} argument")
            continue
        if parameter.kind != parameter.KEYWORD_ONLY:
            facts.append(f"takes {name} at {position}")
        if parameter.kind != parameter.POSITIONAL_ONLY:
            facts.append(f"takes {name}")
        if default is parameter.empty:
            facts.append(f"requires {name}")
        elif isinstance(default, int | float | str | None):
            facts.append(f"defaults {name} to {default!r}")
    return facts


def _offered_names():
    """What the modules define, and every class of ours that those take or return."""
    names = [f"{module}:{name}" for module in MODULES.split() for name in _defined_in(import_module(module))]
    seen = [pkgutil.resolve_name(name) for name in names]
    for value in seen:  # which grows meanwhile
        for cls in _classes_in(value):
            if _is_ours(cls.__module__) and not any(cls is other for other in seen):
                seen.append(cls)
                names += [
                    f"{cls.__module__}:{name}" for name in _public([cls.__qualname__]) if "." not in name
                ]
    return names


def _defined_in(module):
    if hasattr(module, "__all__"):
        return module.__all__
    names = []
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names += [
                part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)
            ]
    return _public(names)


def _classes_in(value):
    if inspect.isclass(value) and _is_ours(value.__module__):
        yield value
        attributes = [each for name, each in _own_attributes(value) if name == "__init__" or name[0] != "_"]
        unwrapped = (
            getattr(each, "fget", getattr(each, "func", getattr(each, "__func__", each)))
            for each in attributes
        )
        annotated = [value, *filter(_is_our_function, unwrapped)]
    else:
        annotated = [value] if _is_our_function(value) else []
    hints = [hint for each in annotated for hint in typing.get_type_hints(each).values()]
    hints += typing.get_args(value)
    for hint in hints:  # which grows meanwhile
        hints += hint if isinstance(hint, list) else typing.get_args(hint)
        if inspect.isclass(hint):
            yield hint


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    call_command("migrate", verbosity=0)
    surface = describe(_offered_names())
    lines = (
        f"{json.dumps(subject)}: {json.dumps(sorted(facts))}" for subject, facts in sorted(surface.items())
    )
    print("{\n" + ",\n".join(lines) + "\n}")
