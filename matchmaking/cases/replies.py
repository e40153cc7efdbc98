"""What each complainant can be told. A reply holds no figure, and nothing of anyone's rating or record."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from more_itertools import map_reduce

from matchmaking.core.verdicts import CANCELLED
from matchmaking.models import Case, Note
from ratings.models import Correction

THANKS = "Thanks for telling us. We have looked at the match."

# It is given the time of a complaint, because a change made before it is no answer to it.
Explanation = Callable[[datetime], str]


class Remedy(NamedTuple):
    finding: str
    reply: str


# An edit has no reply of its own, since only some complaints are about what it changed.
_REMEDIES = {
    Correction.Kind.EDIT: Remedy("The match has been edited, and is judged here as it now stands.", ""),
    Correction.Kind.VOID_PLAYER: Remedy(
        "A player's matches have been voided.", "We have cancelled some other matches."
    ),
    Correction.Kind.MERGE: Remedy(
        "Two accounts have been merged.", "We have corrected our records of an account in it."
    ),
    Correction.Kind.ADJUST: Remedy(
        "A rating has been adjusted.", "We have made a correction to our matchmaking."
    ),
}


class Reply(NamedTuple):
    to: str
    text: str
    # The keys of the complaints that it can be sent back to, because a server or Discord brought them.
    complaints: list[int]


def remedies(corrections: Sequence[Correction], *, is_void: bool) -> list[Remedy]:
    if is_void:
        return [Remedy("The match is void, and counts for nobody.", CANCELLED)]
    in_force = {made.kind for made in corrections if made.state == Correction.State.APPLIED}
    return [remedy for kind, remedy in _REMEDIES.items() if kind in in_force]


def replies_to(
    case: Case, complaints: Sequence[Note], explain: Explanation, done: Sequence[Remedy]
) -> list[Reply]:
    """Takes the complaints of one kind. Those who get the same words share a reply."""

    def text(at: datetime) -> str:
        sentences = [THANKS, explain(at), *(remedy.reply for remedy in done)]
        return " ".join(dict.fromkeys(filter(None, sentences)))

    if not complaints:
        return [Reply("the player", text(case.opened_at), [])]
    return [
        _reply(notes, words) for words, notes in map_reduce(complaints, lambda note: text(note.at)).items()
    ]


def replies_without_a_match(complaints: Sequence[Note]) -> list[Reply]:
    return [_reply(complaints, "Thanks for telling us.")] if complaints else []


def _reply(complaints: Sequence[Note], text: str) -> Reply:
    names = dict.fromkeys(str(note.complainant or "the player") for note in complaints)
    return Reply(" and ".join(names), text, [note.pk for note in complaints if note.via])
