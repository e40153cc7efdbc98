from collections.abc import Sequence

import numpy as np

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.db.columns import read_columns
from matchmaking.core.warning_figures import LOBBY_PLACE, figures_of
from matchmaking.core.warnings import concerns_in
from matchmaking.lobbies.storage import MEMBER, NOT_OURS, balance_rules
from matchmaking.models import Lobby, MatchWarning, Party
from ratings.core.batches import RatedBatch
from ratings.core.ledger import Array
from ratings.models import Generation


def store_warnings(generation: Generation, rated: RatedBatch) -> None:
    batch, _, _, terms, _ = rated.only_rated()
    figures = figures_of(batch, terms["rating_before"], _places_as_array(batch.match_ids))
    found, keys = concerns_in(figures, balance_rules(generation.rule_set)), batch.matches["key"]
    rows = [
        (generation.pk, key, str(concern))
        for concern, has_it in found.items()
        for key in keys[has_it].tolist()
    ]
    insert_rows(MatchWarning, ("generation", "match", "concern"), rows)


def _places_as_array(match_ids: Sequence[str]) -> Array:
    """A recalculation reads every lobby, so this makes no object for a player."""
    stored = list(
        Lobby.objects.filter(external_id__among=match_ids).values_list("external_id", "pk", "maker")
    )
    lobbies = {match_id: key for match_id, key, _ in stored}
    if not lobbies:
        return np.zeros(0, LOBBY_PLACE)
    parties = Party.objects.filter(lobby__among=lobbies.values()).annotate(player=MEMBER)
    lobby, player, team, position = np.nan_to_num(
        read_columns(parties, "lobby", "player", "team", "position")
    )
    # `PROPOSED_TEAM` would do this with a join, which a recalculation would pay for every player.
    team[np.isin(lobby, [key for _, key, maker in stored if maker in NOT_OURS])] = 0
    keys = np.array([lobbies.get(match_id, 0) for match_id in match_ids])
    order = keys.argsort()
    return np.rec.fromarrays(
        [order[keys.searchsorted(lobby, sorter=order)], player, team, position], LOBBY_PLACE
    )
