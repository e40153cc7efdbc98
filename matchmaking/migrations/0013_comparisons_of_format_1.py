"""Notes what format 1's comparisons of rule sets rest on, so that they go out of date as later ones do."""

import hashlib
import json
from typing import Any

from django.db import migrations


def convert(apps: Any, schema_editor: Any) -> None:
    def rows(label: str) -> Any:
        return apps.get_model(label)._base_manager.using(schema_editor.connection.alias)

    live = rows("ratings.Generation").filter(state="live").first()
    if live is None:
        return
    fingerprints = {
        rules.pk: digest(json.dumps([rules.rating, rules.balancing], sort_keys=True))
        for rules in rows("ratings.RuleSet")
    }
    edits = rows("audit.AuditEntry").filter(action="Edited a rule set", subject_type="ratings.ruleset")
    for job in list(rows("jobs.Job").filter(kind__in=["compare_rule_sets", "fit_rule_set"])):
        details = job.report.get("details", {})
        if "columns" not in details or "live" in details:
            continue
        # Its first column has the rules that were live. Its cutover is not known, so today's stands in.
        cutover = live.cutover and live.cutover.timestamp()
        details["live"] = digest(repr((details["columns"][0]["key"], cutover)))
        for column in details["columns"]:
            is_edited = edits.filter(subject_id=column["key"], at__gte=job.started_at).exists()
            column["fingerprint"] = "" if is_edited else fingerprints.get(column["key"], "")
        job.save(update_fields=["report"])


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0012_no_cell_fingerprints"), ("audit", "0001_initial")]

    operations = [migrations.RunPython(convert)]
