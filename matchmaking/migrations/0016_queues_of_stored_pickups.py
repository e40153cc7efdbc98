"""Makes a queue of each name that pickups had, and writes kept answers out as they were given."""

from typing import Any

from django.db import migrations


def convert(apps: Any, schema_editor: Any) -> None:
    def rows(label: str) -> Any:
        return apps.get_model(label)._base_manager.using(schema_editor.connection.alias)

    pickups = {
        pickup.pk: pickup for pickup in rows("matchmaking.Pickup").select_related("lobby").order_by("pk")
    }
    # A queue's settings were those of its latest pickup.
    for name, latest in {pickup.queue: pickup for pickup in pickups.values()}.items():
        queue = rows("matchmaking.Queue").create(
            name=name,
            mode=latest.mode,
            side_size=latest.side_size,
            split=latest.split,
            starts_when_full=False,
        )
        rows("matchmaking.Pickup").filter(queue=name).update(in_queue=queue)

    def named(keys: list[int]) -> list[dict[str, Any]]:
        players = rows("ratings.Player").in_bulk(keys)
        return [
            {"player_id": one.external_id, "player_name": one.name, "discord_id": one.discord_id or None}
            for one in map(players.__getitem__, keys)
        ]

    for call in list(rows("matchmaking.AnsweredCall")):
        answer = call.answer
        pickup, draft = pickups[answer["pickup_id"]], answer["draft"]
        call.answer = answer | {
            "queue": pickup.queue,
            "players": named(answer["players"]),
            "draft": draft
            and {
                "draft_number": draft["draft_number"],
                "team_1": named(draft["team_1"]),
                "team_2": named(draft["team_2"]),
            },
            "match_id": pickup.lobby.external_id if answer["match_id"] else None,
        }
        call.save()


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0015_queues")]

    operations = [migrations.RunPython(convert)]
