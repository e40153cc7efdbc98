from elefrac_admin.db.bulk import insert_rows
from matchmaking.core.batch_warnings import concerns_in
from matchmaking.models import MatchWarning
from matchmaking.services.lobbies.storage import balance_rules, lobby_places
from ratings.core.batches import RatedBatch
from ratings.models import Generation


def store_warnings(generation: Generation, rated: RatedBatch) -> None:
    ids, keys = rated.batch.match_ids, rated.batch.matches["key"]
    found = concerns_in(rated, lobby_places(ids), balance_rules(generation.rule_set))
    rows = [
        (generation.pk, key, str(concern))
        for concern, has_it in found.items()
        for key in keys[has_it].tolist()
    ]
    insert_rows(MatchWarning, ("generation", "match", "concern"), rows)
