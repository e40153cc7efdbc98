"""One small game, and ways to import it and take it back."""

from pytest import approx

from matchmaking.models import ReceivedResult
from ratings.models import Correction, MatchImport
from tests.support.history import HEADER, MINUTE, command, game, import_matches

END = 15 * MINUTE
A_WON, B_WON = approx({"a": 1078.80, "b": 921.20}, abs=0.005), approx({"a": 921.20, "b": 1078.80}, abs=0.005)
A_BEATS_B = HEADER + game("m", "a", "b", END)


def imported(file):
    import_matches(file)
    return MatchImport.objects.latest("pk").pk


def withdraw(number):
    command("undo_import", number, "--reason", "A mistake")
    return Correction.objects.latest("pk")


def statuses():
    return list(ReceivedResult.objects.order_by("pk").values_list("status", flat=True))
