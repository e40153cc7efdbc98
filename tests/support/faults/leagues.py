from typing import NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.game_server import result_body
from tests.support.history import HEADER, MINUTE, T0, game

# Each match's winners, then its losers, an hour apart.
FIXTURES = ["ab cd", "ac bd", "bd ae", "ad ce", "be cd", "ce ab", "ae bc", "cd be", "ab de", "bc ad"]
CUTOVER = (T0 + 200 * MINUTE).strftime("%Y-%m-%dT%H:%M")


class Result(NamedTuple):
    match_id: str
    winners: str
    losers: str
    minute: int

    @property
    def body(self):
        return result_body(*self)


class League:
    """Players who meet nobody else. Every league plays the same matches, so all must end up rated alike."""

    def __init__(self, number):
        self.prefix = f"league-{number:02}-"
        results = [
            Result(f"{self.prefix}{hour}", *map(self._ids, sides.split()), 60 * hour)
            for hour, sides in enumerate(FIXTURES)
        ]
        # Interleaved, so that the second half changes what the first had led to.
        self.first_half, self.second_half = results[1::2], results[::2]

    def upload(self):
        return SimpleUploadedFile("second-half.csv", as_csv(self.second_half).encode())

    def _ids(self, side):
        return " ".join(self.prefix + letter for letter in side)


def as_csv(results):
    return HEADER + "".join(game(*result[:3], at=result.minute * MINUTE) for result in results)
