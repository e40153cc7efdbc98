"""Turns the patches that formats 1 and 2 kept for undoing into sources. No match is changed.

A match that those formats got wrong then differs from its sources, and a job lists it for an admin.
"""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q

# It gives all the rows of a model, by its label.
Rows = Callable[[str], Any]
# A match's fields and lines, with its players by key.
Version = dict[str, Any]

COUNTING = ("accepted", "refiled", "filed")
DETAILS = ("team_1_score", "team_2_score", "map", "duration")
COPIED = ("team", "exiles", "assists", "times_exiled", "damage", "left", "joined_late", "placement", "score")
OF_A_LINE = ("account", "bot_id", "bot_name", "party", "result", "player_class", *COPIED)


def convert(apps: Any, schema_editor: Any) -> None:
    def rows(label: str) -> Any:
        return apps.get_model(label)._base_manager.using(schema_editor.connection.alias)

    note_digests(rows)
    mark_results_for_lobbies(rows)
    link_replaced_results(rows)
    changes = defaultdict(list)
    for change in rows("ratings.ImportedChange").order_by("pk"):
        changes[change.match_key].append(change)
    patched = Q(before_edits__isnull=False) | Q(pk__in=rows("ratings.ImportedChange").values("match_key"))
    for key in list(rows("ratings.Match").filter(patched).order_by("pk").values_list("pk", flat=True)):
        record_sources(rows, rows("ratings.Match").get(pk=key), changes[key])
    note_the_sides_of_edits(rows)
    ask_for_a_check(rows)


def note_digests(rows: Rows) -> None:
    for done in rows("ratings.MatchImport").exclude(job=None).select_related("job"):
        done.digest = done.job.parameters.get("source", {}).get("upload", "")
        done.save()


def mark_results_for_lobbies(rows: Rows) -> None:
    """The site wrote these bodies itself, which is why they are indented."""
    calls = rows("matchmaking.LobbyChange").filter(
        kind="result", lobby__external_id=OuterRef("claimed_id"), played_at=OuterRef("played_at")
    )
    results = rows("matchmaking.ReceivedResult").filter(Exists(calls), body__startswith='{\n "match_id"')
    results.update(is_winner_only=True)


def link_replaced_results(rows: Rows) -> None:
    results = rows("matchmaking.ReceivedResult")
    for result in list(results.filter(displaced__isnull=False, status__in=COUNTING).order_by("pk")):
        record = result.displaced
        was_a_roster = not has_result(record)
        copies = results.filter(fingerprint=record["pinned_fingerprint"])
        if not copies.exists():
            results.create(
                record=record,
                claimed_id=record["match_id"],
                fingerprint=record["pinned_fingerprint"],
                played_at=datetime.fromisoformat(record["played_at"]),
                mode=record["mode"],
                received_at=result.received_at,
                **{"status": "accepted", "filed_under": result.filed_under}
                if was_a_roster
                else {"status": "held", "hold": "conflict", "counted_as": "accepted"},
            )
        if not was_a_roster:
            waiting = copies.filter(status__in=["held", "discarded"])
            waiting.filter(~Q(counted_as="") | Q(claimed_id=result.filed_under)).update(replaced_by=result)


def has_result(record: dict[str, Any]) -> bool:
    figures = ["result", "placement"]
    if record["mode"] in ("battle_royale", "free_for_all", "custom"):
        figures += ["exiles", "damage"]
    return any(line.get(name) is not None for line in record["lines"] for name in figures)


def record_sources(rows: Rows, match: Any, changes: list[Any]) -> None:
    """The order is: rosters, the result without what was filled in later, what filled it, and later results."""
    results = list(rows("matchmaking.ReceivedResult").filter(filed_under=match.external_id).order_by("pk"))
    present = without_edits(rows, match)
    # Each is a version of the match, and the import that gave it.
    versions: dict[int | None, Version] = {}
    for change in changes:
        other = change.other_version
        if other and other["has_result"]:
            versions[change.source_id] = other
        elif other:
            versions.setdefault(None, other)
            if change.fingerprint == match.fingerprint:
                versions[change.source_id] = present
    counting = next((r for r in results if r.status in COUNTING and r.fingerprint == match.fingerprint), None)
    if counting is None and present not in versions.values():
        versions[None] = present

    def source(version: Version, **sender: Any) -> Any:
        return rows("matchmaking.MatchSource").model(
            match=match, record=as_record(rows, match, version), **sender
        )

    fillings = [change for change in changes if change.filled]
    sources = []
    for key, version in sorted(versions.items(), key=lambda item: item[0] or 0):
        is_a_servers = any(
            r.status in COUNTING and r.fingerprint == version["fingerprint"] and r.body for r in results
        )
        if key or not is_a_servers:
            sources.append(source(unfilled(version, fillings), match_import_id=key or match.imported_by_id))
    if counting:
        sources.append(source(unfilled(present, fillings), result=counting))
    for change in fillings:
        known = [v for v in (present, *versions.values()) if v["fingerprint"] == change.fingerprint]
        if known:
            sources.append(source(only_filled(known[0], change), match_import_id=change.source_id))
    for result in results:
        # An imported roster was given an entry when a result completed it. It is among the versions already.
        if result.body or result.fingerprint not in [version["fingerprint"] for version in versions.values()]:
            row = rows("matchmaking.MatchSource").model(match=match, record=result.record, result=result)
            if has_result(result.record) or result.fingerprint == match.fingerprint:
                sources.append(row)
            else:
                sources.insert(0, row)
    rows("matchmaking.MatchSource").bulk_create(sources)


def without_edits(rows: Rows, match: Any) -> Version:
    before = match.before_edits or {}
    lines = list(rows("ratings.Participant").filter(match=match).order_by("pk").values("id", *OF_A_LINE))
    for line in lines:
        line.update(before.get("lines", {}).get(str(line["id"]), {}))
        line.update(before.get("scores", {}).get(str(line["id"]), {}))
    version = {name: getattr(match, name) for name in ("mode", "pvp_stats", "fingerprint", *DETAILS)}
    return version | before.get("details", {}) | {"played_at": match.played_at.isoformat(), "lines": lines}


def unfilled(version: Version, fillings: list[Any]) -> Version:
    version = version | {"lines": [dict(line) for line in version["lines"]]}
    for change in fillings:
        if change.fingerprint != version["fingerprint"]:
            continue
        _, details, scores = change.filled
        version |= {name: None for name, value in details.items() if version[name] == value}
        for line in version["lines"]:
            if scores.get(str(line["account"])) == line["score"]:
                line["score"] = None
    return version


def only_filled(version: Version, change: Any) -> Version:
    """An import that filled in one side's score also gave the other's."""
    _, details, scores = change.filled
    kept = {name: version[name] for name in DETAILS[:2]} if details.keys() & set(DETAILS[:2]) else {}
    lines = [line | {"score": scores.get(str(line["account"]))} for line in version["lines"]]
    return version | dict.fromkeys(DETAILS) | kept | details | {"lines": lines}


def as_record(rows: Rows, match: Any, version: Version) -> dict[str, Any]:
    accounts = rows("ratings.Player").filter(pk__in=[line["account"] for line in version["lines"]])
    ids = dict(accounts.values_list("pk", "external_id"))
    lines = [
        {
            "player_id": ids.get(line["account"], line["bot_id"]),
            "player_name": line["bot_name"] or None,
            "is_bot": line["account"] is None,
            "result": line["result"] or None,
            "party_id": str(line["party"]) if line["party"] else None,
            "player_class": line["player_class"] or None,
            **{name: line[name] for name in COPIED},
        }
        for line in version["lines"]
    ]
    record = {name: version[name] for name in ("played_at", "mode", "pvp_stats", *DETAILS)}
    return record | {
        "match_id": match.freed_id or match.external_id,
        "pinned_fingerprint": version["fingerprint"],
        "map": version["map"] or None,
        "lines": lines,
    }


def note_the_sides_of_edits(rows: Rows) -> None:
    for edit in rows("ratings.Correction").filter(kind="edit", state="applied"):
        theirs = rows("ratings.Match").filter(Q(external_id=edit.match_id) | Q(freed_id=edit.match_id))
        if "of" in edit.changes:
            theirs = theirs.filter(fingerprint=edit.changes["of"])
        match = theirs.order_by("pk").first()
        lines = without_edits(rows, match)["lines"] if match else []
        edit.changes.setdefault("of", match.fingerprint if match else "")
        edit.changes["sides"] = {str(line["account"]): line["team"] for line in lines if line["account"]}
        edit.save()


def ask_for_a_check(rows: Rows) -> None:
    """A result for a lobby was not stored if an import had given the same, so undoing that import lost it."""
    undone = rows("ratings.Match").filter(imported_by__state="withdrawn", has_result=True)
    put_back = rows("ratings.Match").filter(
        pk__in=rows("ratings.ImportedChange").filter(source__state="withdrawn").values("match_key"),
        has_result=False,
    )
    lobbies = rows("matchmaking.Lobby").filter(
        Q(external_id__in=undone.values("external_id")) | Q(external_id__in=put_back.values("external_id")),
        cancelled=False,
    )
    lobbies = lobbies.exclude(external_id__in=rows("matchmaking.ReceivedResult").values("claimed_id"))
    to_check = rows("matchmaking.MatchToCheck")
    to_check.bulk_create(
        to_check.model(match_id=match_id, doubt="may_be_lost")
        for match_id in lobbies.order_by("pk").values_list("external_id", flat=True)
    )
    if rows("ratings.Correction").filter(kind__in=["edit", "withdraw"]).exclude(applied_at=None).exists():
        rows("jobs.Job").create(kind="verify", channel="automatic", reason="The site was upgraded")


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0009_match_sources"), ("jobs", "0003_no_shared_parts")]

    operations = [migrations.RunPython(convert)]
