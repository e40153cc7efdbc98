"""One class for each kind of correction. `base` says what each must do."""

from matchmaking.corrections.kinds.base import CorrectionKind
from matchmaking.corrections.kinds.of_imports import UndoImport
from matchmaking.corrections.kinds.of_matches import EditMatch, ReplaceKills, ReworkMatch, VoidMatch
from matchmaking.corrections.kinds.of_players import AdjustRating, CarryRatings, Erase, Merge, VoidPlayer
from matchmaking.corrections.kinds.of_results import TakeBack
from ratings.models import Correction

KINDS: dict[str, type[CorrectionKind]] = {
    Correction.Kind.VOID: VoidMatch,
    Correction.Kind.EDIT: EditMatch,
    Correction.Kind.REWORK: ReworkMatch,
    Correction.Kind.TAKE_BACK: TakeBack,
    Correction.Kind.KILLS: ReplaceKills,
    Correction.Kind.VOID_PLAYER: VoidPlayer,
    Correction.Kind.MERGE: Merge,
    Correction.Kind.ADJUST: AdjustRating,
    Correction.Kind.CARRY: CarryRatings,
    Correction.Kind.ERASE: Erase,
    Correction.Kind.WITHDRAW: UndoImport,
}


def kind_of(correction: Correction) -> CorrectionKind:
    return KINDS[correction.kind](correction)
