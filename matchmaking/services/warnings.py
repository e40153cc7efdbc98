from elefrac_admin.db.bulk import insert_rows
from matchmaking.core.batch_warnings import concerns_in
from matchmaking.models import Lobby, MatchWarning
from matchmaking.services.lobbies import balance_rules, proposed_sides
from ratings.core.batches import RatedBatch
from ratings.models import Generation


def store_warnings(generation: Generation, rated: RatedBatch) -> None:
    ids, keys = rated.batch.match_ids, rated.batch.matches["key"]
    # One look at an index spares imported history a search for each of its ids.
    any_lobby = Lobby.objects.filter(external_id__range=(min(ids), max(ids))).exists()
    found = concerns_in(rated, proposed_sides(ids) if any_lobby else {}, balance_rules(generation.rule_set))
    rows = [
        (generation.pk, key, str(concern))
        for concern, has_it in found.items()
        for key in keys[has_it].tolist()
    ]
    insert_rows(MatchWarning, ("generation", "match", "concern"), rows)
