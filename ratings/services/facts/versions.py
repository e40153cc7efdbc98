"""Sets a stored match aside, whole or only its id. Everything here runs under `ratings_lock`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any
from uuid import uuid4

from elefrac_admin.db.bulk import insert_rows, update_rows
from elefrac_admin.errors import Refusal
from ratings.core.reports import MATCH_DETAILS
from ratings.models import ImportedChange, Match, Participant
from ratings.services.facts.changes import Touched
from ratings.services.kills.feeds import keep_feeds, release_feeds
from ratings.services.players.identities import people_of, require_distinct

_OF_MATCH = ("mode", "has_result", "winner", "pvp_stats", "fingerprint", *MATCH_DETAILS)
# A line's person follows from its account, and from the merges in force when it is put back.
_OF_LINE = [field.name for field in Participant._meta.fields if field.name not in ("id", "match", "player")]


def free_ids(hidden: Collection[Match]) -> None:
    rows = [(f"undone-{uuid4()}", match.external_id, match.pk) for match in hidden]
    update_rows(Match, ["external_id", "freed_id"], rows)


def versions_of(keys: Collection[int]) -> dict[int, dict[str, Any]]:
    """Gives each match as JSON, with its players by key."""
    lines = defaultdict(list)
    for line in Participant.objects.filter(match__among=keys).order_by("pk").values("match", *_OF_LINE):
        lines[line.pop("match")].append(line)
    return {
        match["id"]: match | {"played_at": match["played_at"].isoformat(), "lines": lines[match["id"]]}
        for match in Match.objects.filter(pk__among=keys).values("id", "played_at", *_OF_MATCH)
    }


def swap_versions(changes: Sequence[ImportedChange], touched: Touched) -> None:
    """Gives each match its other version, and keeps the present one in its place."""
    keys = [change.match_key for change in changes]
    matches, present = Match.objects.filter(pk__among=keys), versions_of(keys)
    if edited := matches.filter(before_edits__isnull=False).first():
        raise Refusal(f"{edited} has been edited since the import. Undo that edit first.")
    touched.reach_players_of(matches)
    release_feeds(list(matches.filter(has_result=True)))
    Participant.objects.filter(match__among=keys).delete()
    for change in changes:
        other = change.other_version or {}
        _store(change.match_key, other)
        change.fingerprint, change.other_version = other["fingerprint"], present[change.match_key]
        change.save()
    keep_feeds(list(matches))
    touched.matches += keys
    touched.reach_players_of(matches)


def _store(key: int, version: dict[str, Any]) -> None:
    facts = {name: version[name] for name in _OF_MATCH}
    Match.objects.filter(pk=key).update(played_at=version["played_at"], **facts)
    people = people_of([line["account"] for line in version["lines"] if line["account"]])
    require_distinct("One of its matches", people.values())
    rows = [
        (key, people.get(line["account"]), *(line[name] for name in _OF_LINE)) for line in version["lines"]
    ]
    insert_rows(Participant, ("match", "player", *_OF_LINE), rows)
