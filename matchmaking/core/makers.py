"""Who made a game's sides."""

from enum import StrEnum


class Maker(StrEnum):
    BALANCER = "balancer"
    TIER_DRAFT = "tier_draft"
    STAFF = "staff"
    ELSEWHERE = "elsewhere"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return {
            Maker.BALANCER: "The balancer",
            Maker.TIER_DRAFT: "A tier draft",
            Maker.STAFF: "Staff",
            Maker.ELSEWHERE: "Another matchmaker",
            Maker.UNKNOWN: "Nobody known",
        }[self]


MAKER_CHOICES = [(maker.value, maker.label) for maker in Maker]
