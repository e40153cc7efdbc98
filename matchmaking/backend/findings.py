"""What watching a backend has shown, in the form that an analysis stores, and in words."""

from dataclasses import asdict
from typing import Any, NamedTuple

from elefrac_admin.jobs.reporting import Progress
from elefrac_admin.wording import counted
from matchmaking.backend.comparison import Comparison, compare_with_backend
from matchmaking.backend.their_sides import TheirSides, compare_sides
from ratings.core.scoring import ENOUGH


class Findings(NamedTuple):
    ratings: Comparison
    sides: TheirSides | None

    @classmethod
    def of_this_site(cls, progress: Progress) -> "Findings":
        return cls(compare_with_backend(progress), compare_sides())

    def to_json(self) -> dict[str, Any] | None:
        """A site that watches no backend stores nothing."""
        is_watching = self.ratings.compared or self.sides
        return {"ratings": asdict(self.ratings), "sides": self.sides} if is_watching else None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Findings":
        return cls(Comparison.from_json(stored["ratings"]), stored["sides"] and TheirSides(*stored["sides"]))

    @property
    def about_ratings(self) -> str:
        compared, agree = self.ratings.compared, self.ratings.agree
        if not compared:
            return "There are no ratings to compare, because no rated result has come with a rating_after."
        sent = counted(compared, "rating")
        if agree == compared:
            return f"Your backend agrees with us, within half a point, on the {sent} that it has sent."
        return f"Your backend differs from us on {compared - agree:,} of the {sent} that it has sent."

    @property
    def about_sides(self) -> str:
        if not (sides := self.sides):
            return "There are no sides to compare, because no lobby has come with its own teams."
        less_even = f", and more even numbers in {sides.less_even:,}" if sides.less_even else ""
        return (
            f"In {counted(sides.lobbies, 'lobby', 'lobbies')}, your matchmaker's sides were "
            f"{sides.their_gap:.0f} points apart on average, where ours would have been {sides.our_gap:.0f}. "
            f"We would have made the same teams in {sides.same_teams:,}{less_even}."
            + (" That is too few lobbies to judge by." if sides.lobbies < ENOUGH else "")
        )
