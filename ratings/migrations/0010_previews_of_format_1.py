"""Gives format 1's switches of rules, and its previews of corrections, the shape that later ones have."""

import hashlib
import json
from collections.abc import Callable
from typing import Any
from uuid import uuid5

from django.db import migrations

# It gives all the rows of a model, by its label.
Rows = Callable[[str], Any]


def convert(apps: Any, schema_editor: Any) -> None:
    def rows(label: str) -> Any:
        return apps.get_model(label)._base_manager.using(schema_editor.connection.alias)

    convert_switches(rows)
    convert_effects(rows)


def convert_switches(rows: Rows) -> None:
    """Such a job named the fingerprint that its rule set had to have. A basis now says that."""
    old = rows("jobs.Job").filter(kind="promote", parameters__has_key="fingerprint")
    for preview in list(old.filter(is_preview=True)):
        # The job that applied a preview is found by a token, which is made from the parameters.
        was = uuid5(preview.token, digest_of_request(False, preview.parameters))
        now = uuid5(preview.token, digest_of_request(False, {"rule_set": preview.parameters["rule_set"]}))
        old.filter(token=was).update(token=now)

    live = rows("ratings.Generation").filter(state="live").first()
    for job in list(old):
        fingerprint = job.parameters.pop("fingerprint")
        if job.open_request:
            request = digest_of_request(job.is_preview, job.parameters)
            # Two that differed only in their fingerprints cannot both stay open.
            job.open_request = "" if rows("jobs.Job").filter(open_request=request).exists() else request
        if live and not job.is_preview and job.status in ("queued", "running"):
            live_basis = basis_of(live.rule_set_id, live.cutover and live.cutover.timestamp())
            job.parameters.setdefault("basis", basis_of(live_basis, fingerprint))
        job.save(update_fields=["parameters", "open_request"])


def digest_of_request(is_preview: bool, parameters: dict[str, Any]) -> str:
    asked = {name: value for name, value in parameters.items() if name != "basis"}
    return hashlib.sha256(json.dumps(["promote", is_preview, asked], sort_keys=True).encode()).hexdigest()


def basis_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def convert_effects(rows: Rows) -> None:
    """With no revision, a preview's figures count as old, and are worked out again before it is applied."""
    corrections = rows("ratings.Correction")
    for column in ("preview", "effect"):
        for key, old in list(corrections.filter(**{f"{column}__has_key": "basis"}).values_list("pk", column)):
            kept = {name: value for name, value in old.items() if name not in ("basis", "is_long")}
            new: dict[str, Any] = kept | {"revision": [], "side_effects": [], "mentions": []}
            corrections.filter(pk=key).update(**{column: new})


class Migration(migrations.Migration):
    dependencies = [("ratings", "0009_no_patched_matches"), ("jobs", "0003_no_shared_parts")]

    operations = [migrations.RunPython(convert)]
