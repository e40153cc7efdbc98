from enum import IntEnum
from typing import NamedTuple


class Band(IntEnum):
    LOW = 1
    MIDDLE = 2
    HIGH = 3


class WaveRules(NamedTuple):
    """The constants of a wave. A level is a Mage Rank, and `None` where it is unknown."""

    handicap_at_level_1: float = 100.0
    last_handicapped_level: int = 10
    middle_band_from: int = 7
    high_band_from: int = 20

    def handicap(self, level: int | None) -> float:
        last = self.last_handicapped_level
        if level is None or level > last:
            return 0.0
        return self.handicap_at_level_1 * (last + 1 - level) / last

    def band(self, level: float | None) -> Band:
        # The middle is the least wrong for a player who may be new or a veteran.
        if level is None or self.middle_band_from <= level < self.high_band_from:
            return Band.MIDDLE
        return Band.LOW if level < self.middle_band_from else Band.HIGH

    def label(self, band: Band) -> str:
        return {
            Band.LOW: f"Under {self.middle_band_from}",
            Band.MIDDLE: f"{self.middle_band_from} to {self.high_band_from - 1}",
            Band.HIGH: f"{self.high_band_from} or more",
        }[band]


PUBLISHED_WAVES = WaveRules()
