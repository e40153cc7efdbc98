from argparse import ArgumentParser
from typing import Any

from elefrac_admin.errors import Refusal
from matchmaking.corrections.management.base import CorrectionCommand
from ratings.players.identities import known_keys


class Command(CorrectionCommand):
    kind = "merge_players"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("keep_id")
        parser.add_argument("drop_id", help="it goes on working as an alias")

    def subject(self, **options: Any) -> dict[str, Any]:
        ids = [options["keep_id"], options["drop_id"]]
        keys = known_keys(ids)
        for player_id in ids:
            if player_id not in keys:
                raise Refusal(f"No player has the id {player_id}.")
        return {"keep": keys[ids[0]], "drop": keys[ids[1]]}
