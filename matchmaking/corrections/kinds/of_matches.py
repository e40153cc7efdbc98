"""The corrections of one match."""

from typing import Any

from django.db.models import Q, QuerySet

from elefrac_admin.errors import Refusal
from elefrac_admin.wording import score_line
from matchmaking.core.filing import Hold
from matchmaking.corrections.kinds.base import CorrectionKind
from matchmaking.results.filing import set_aside, settle
from matchmaking.results.releasing import about_filed, file_what_was_held
from matchmaking.sources.checking import edits_of_sides, has_everyone_on_one_side
from matchmaking.sources.describing import RESULTS, changes_due
from matchmaking.sources.reading import has_sources_on_record
from matchmaking.sources.returning import reclaim_ids
from matchmaking.sources.working_out import record_sources, reported_sides, work_out_again
from ratings.kills.feeds import choose_feeds
from ratings.ledger.changes import Touched
from ratings.matches.storing import as_reported, stored_facts
from ratings.matches.voids import touch_matches, voided_by
from ratings.models import Correction, IsLive, Match


class OfAMatch(CorrectionKind):
    @property
    def matches(self) -> QuerySet[Match]:
        """It is empty while the match's import is undone."""
        return Match.objects.filter(external_id=self.correction.match_id)

    def required_match(self) -> Match:
        if match := self.matches.first():
            return match
        raise Refusal(f"No match has the id {self.correction.match_id}.")

    def basis(self) -> Any:
        return list(self.matches.values_list("fingerprint", "winner"))


class VoidMatch(OfAMatch):
    """Voids are refreshed after every correction, so it has only to note whose game it is."""

    def check(self) -> None:
        match = self.required_match()
        voids = Correction.objects.in_force(Correction.Kind.VOID).filter(match_id=match.external_id)
        if any(voided_by(void).exists() for void in voids):
            raise Refusal(f"{match} is already voided.")

    def apply(self, touched: Touched) -> list[str]:
        lines = self.required_match().participants.exclude(account=None)
        self.correction.changes = {"accounts": sorted(lines.values_list("account", flat=True))}
        self.correction.save()
        return []

    def undo(self, touched: Touched) -> list[str]:
        return []


class EditMatch(OfAMatch):
    def check(self) -> None:
        match = self.required_match()
        if self.correction.changes.get("of") != match.fingerprint:
            raise Refusal(f"{match} has been given another result since this edit was proposed.")
        if self._was_edited_meanwhile(match):
            raise Refusal(
                f"Another edit has changed the same values of {match} since. Propose this one again."
            )

    def apply(self, touched: Touched) -> list[str]:
        self.correction.changes = self.correction.changes | {
            "sides": reported_sides(self.correction.match_id)
        }
        self.correction.save()
        self._work_out(touched)
        if self._has_emptied_a_side():
            raise Refusal("That puts everyone on one side. To cancel the match, void it.")
        return self._contradictions()

    def undo(self, touched: Touched) -> list[str]:
        self._work_out(touched)
        if self._has_emptied_a_side() and (others := edits_of_sides(self.correction.match_id)):
            raise Refusal(
                f"Undoing it would put everyone on one side, because {others[-1]} moves players too. "
                "Undo that one first."
            )
        return about_filed(file_what_was_held(touched, under=[self.correction.match_id]))

    def _work_out(self, touched: Touched) -> None:
        matches = list(self.matches)
        record_sources(matches)
        work_out_again(matches, touched)
        touch_matches([match.pk for match in matches], touched)

    def _contradictions(self) -> list[str]:
        """Warns if the edit leaves the result and the score at odds. A forfeit can, so it is no refusal."""
        changes = self.correction.changes
        if "winner" not in changes and "team_1_score" not in changes.get("details", {}):
            return []
        return [
            f"The result, {RESULTS[report.winner]}, contradicts the score of "
            f"{score_line(report.team_1_score, report.team_2_score)}. Unless it was a forfeit, correct both."
            for report in as_reported(self.matches)
            if report.scores_disagree
        ]

    def _has_emptied_a_side(self) -> bool:
        """Several edits of one match add up, so this looks at the outcome."""
        keys = list(self.matches.values_list("pk", flat=True)) if self.correction.changes_sides else []
        return any(map(has_everyone_on_one_side, stored_facts(keys).values()))

    def _was_edited_meanwhile(self, match: Match) -> bool:
        was = self.correction.changes.get("was", {})
        if "winner" in self.correction.changes and was.get("winner", match.winner) != match.winner:
            return True
        if any(getattr(match, name) != value for name, value in was.get("details", {}).items()):
            return True
        lines = {str(line.account_id): line for line in match.participants.all()}
        return any(
            getattr(lines[account], name) != value
            for account, values in was.get("lines", {}).items()
            for name, value in values.items()
        )


class ReworkMatch(OfAMatch):
    why_no_undo = "The match now follows its sources. To change it, edit it or undo one of those."

    def check(self) -> None:
        if not changes_due(self.correction.match_id):
            raise Refusal(f"{self.correction.match_id} is stored just as its sources say.")

    def apply(self, touched: Touched) -> list[str]:
        match_id = self.correction.match_id
        changes = changes_due(match_id)
        under_its_id = Match.with_hidden.filter(Q(external_id=match_id) | Q(freed_id=match_id))
        hidden = under_its_id.filter(has_sources_on_record()).exclude(IsLive("imported_by"))
        for match, misfits in reclaim_ids(hidden).items():
            set_aside(match, misfits, Hold.NO_FIT)
        matches = list(under_its_id)
        record_sources(matches)
        settle(matches, touched)
        touch_matches([match.pk for match in matches], touched)
        return changes


class ReplaceKills(OfAMatch):
    """The site applies it by itself when different kills are reported. Staff can only undo it."""

    makes_previews_stale = False

    def apply(self, touched: Touched) -> list[str]:
        fed = Match.objects.filter(kill_feeds__correction=self.correction)
        choose_feeds(list(fed.values_list("pk", flat=True)))
        return []
