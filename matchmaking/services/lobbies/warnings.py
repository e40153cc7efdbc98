from elefrac_admin.db.bulk import insert_rows
from matchmaking.core.warning_figures import figures_of
from matchmaking.core.warnings import concerns_in
from matchmaking.models import MatchWarning
from matchmaking.services.lobbies.storage import balance_rules, lobby_places
from ratings.core.batches import RatedBatch
from ratings.models import Generation


def store_warnings(generation: Generation, rated: RatedBatch) -> None:
    batch, _, _, terms, _ = rated.only_rated()
    figures = figures_of(batch, terms["rating_before"], lobby_places(batch.match_ids))
    found, keys = concerns_in(figures, balance_rules(generation.rule_set)), batch.matches["key"]
    rows = [
        (generation.pk, key, str(concern))
        for concern, has_it in found.items()
        for key in keys[has_it].tolist()
    ]
    insert_rows(MatchWarning, ("generation", "match", "concern"), rows)
