"""The account that a mistyped id has made, once the event is corrected. Hold `ratings_lock`.

It is hidden and not deleted, because the event's earlier versions name it by key. Whatever gives its id
again, such as going back to one of those versions, brings it back.
"""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import QuerySet

from elefrac_admin.tablefile.values import word_of
from ratings.core.days import start_of
from ratings.ledger.changes import Touched
from ratings.models import Event, Player, PlayerName, StaleMark
from ratings.models.derived import DerivedRow
from ratings.players.accounts import record_names


def stray_keys(player_ids: Iterable[str]) -> dict[str, int]:
    strays = Player.with_hidden.filter(is_stray=True, external_id__among=set(player_ids))
    return dict(strays.values_list("external_id", "pk"))


def remove_strays(
    event: Event, taken_out: Collection[int], names_typed: Iterable[str], touched: Touched
) -> list[str]:
    """Removes those of the accounts that are known from nothing but this event, and returns their ids."""
    strays = dict(_known_only_from(event, taken_out).values_list("pk", "external_id"))
    Player.objects.filter(pk__among=strays).update(is_stray=True)
    touched.players.update(strays)
    # A name that is now beside another id is that player's, and erasing them would not find it here.
    passed_on = set(map(word_of, names_typed))
    for name in PlayerName.objects.filter(player__among=strays):
        if word_of(name.name) in passed_on:
            name.delete()
    record_names([], also=strays)
    return sorted(strays.values())


def _known_only_from(event: Event, accounts: Collection[int]) -> QuerySet[Player]:
    blank = {"discord_id": "", "tier": "", "tombstone": ""}
    players = Player.objects.filter(
        pk__among=accounts, merged_into=None, staff_account=None, imported_by=None, **blank
    )
    # An event dates the names that it gives at the start of its day.
    days = [start_of(day) for day in {event.date, *event.versions.values_list("date", flat=True)}]
    used = PlayerName.with_hidden.filter(player__among=accounts).exclude(last_seen_at__in=days)
    keys = set(players.exclude(pk__in=used.values("player")).values_list("pk", flat=True))
    relations: Any = Player._meta.get_fields(include_hidden=True)
    for relation in relations:
        model = relation.related_model
        is_reverse = relation.auto_created and (relation.one_to_many or relation.one_to_one)
        if keys and is_reverse and not issubclass(model, (PlayerName, DerivedRow, StaleMark)):
            rows = model._base_manager.filter(**{f"{relation.field.name}__among": keys})
            keys -= set(rows.values_list(relation.field.name, flat=True).distinct())
    return players.filter(pk__among=keys)
