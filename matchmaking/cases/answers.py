"""What a case's page leads with: an answer to each kind of complaint that it holds."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.urls import reverse

from elefrac_admin.wording import counted
from matchmaking.cases.judging import Judgement
from matchmaking.cases.replies import Explanation, Reply, remedies, replies_to
from matchmaking.cases.result_story import Point, story_of_result
from matchmaking.corrections.describing import edit_rows
from matchmaking.models import Case, Lead, Note
from matchmaking.reviews.match import MatchReview
from matchmaking.sources.working_out import edits_in_effect
from ratings.core.records import MODES_WITHOUT_SIDES
from ratings.models import Correction, IsLive, Match, Participant, Player

Category = Case.Category
MATCHES_IN_A_RECORD, LINES_FOR_THE_USUAL = 100, 5000
SCREENSHOT = "If you have a screenshot that shows otherwise, we will look again."


class Answer(NamedTuple):
    question: str
    finding: str
    evidence: list[Point]
    replies: Sequence[Reply] = ()


def answers_to(
    case: Case,
    notes: Sequence[Note],
    review: MatchReview,
    judgement: Judgement,
    corrections: Sequence[Correction],
) -> list[Answer]:
    done = remedies(corrections, is_void=review.match.voided)
    answers = [Answer("What has been done?", " ".join(remedy.finding for remedy in done), [])] if done else []
    complaints = [note for note in notes if note.kind == Note.Kind.COMPLAINT]
    for category in dict.fromkeys([case.category, *(note.category or case.category for note in complaints)]):
        own = [note for note in complaints if (note.category or case.category) == category]
        accused = list(dict.fromkeys(note.about.person for note in own if note.about))
        if category == Category.LEAVING:
            answer, explain = _about_leaving(review, accused)
        elif category == Category.WRONG_RESULT:
            answer, explain = _about_the_result(case, review.match)
        elif category == Category.UNFAIR_TEAMS:
            answer, explain = _about_the_teams(review, judgement)
        elif category == Category.OTHER:
            answer, explain = _about_something_else()
        else:
            answer, explain = _about_conduct(Category(category), review, accused)
        answers.append(answer._replace(replies=replies_to(case, own, explain, done)))
    return answers


def open_leads(players: Collection[int]) -> QuerySet[Lead]:
    theirs = Q(player__in=players) | Q(partner__in=players)
    return Lead.objects.filter(theirs, state=Lead.State.OPEN).select_related("player").order_by("-strength")


def _about_the_teams(review: MatchReview, judgement: Judgement) -> tuple[Answer, Explanation]:
    sentences, rank = [review.margin.sentence, judgement.unusual], judgement.evidence.rank
    if rank:
        splits = counted(judgement.evidence.legal_splits, "legal split")
        sentences.insert(0, f"The sides as played rank {rank:,} of {splits}.")
    evidence = [(sentence, "") for sentence in sentences if sentence]
    edited_at = None if review.match.voided else _last_edit_of(review.match, "team")
    explain = _after_correcting("the teams", edited_at, judgement.verdict.reply)
    return Answer("Were the teams fair?", judgement.verdict.finding, evidence), explain


def _about_leaving(review: MatchReview, accused: list[Player]) -> tuple[Answer, Explanation]:
    participants = (seat.participant for seat in review.seats)
    leavers = [line.player for line in participants if line.left and line.player]
    lines = Participant.objects.filter(
        IsLive("match__imported_by"), player__isnull=False, match__has_result=True
    )
    lines = lines.exclude(match__mode__in=MODES_WITHOUT_SIDES)
    evidence = []
    for player in dict.fromkeys([*accused, *leavers]):
        theirs = lines.filter(player=player).order_by("-match__played_at")
        left = list(theirs.values_list("left", flat=True)[:MATCHES_IN_A_RECORD])
        games, share = counted(len(left), "team match", "team matches"), sum(left) / max(1, len(left))
        record = f"{player} has left {sum(left)} of their last {games} ({share:.0%})."
        evidence.append((record, player.get_absolute_url()))
    if evidence:
        everyone = list(lines.order_by("-pk").values_list("left", flat=True)[:LINES_FOR_THE_USUAL])
        usual = sum(everyone) / max(1, len(everyone))
        evidence.append((f"Players in general leave {usual:.1%} of theirs.", ""))
    if leavers:
        finding = f"The scoreboard says that {' and '.join(map(str, leavers))} left."
        reply = (
            "A player did leave before the end. We keep track of that, and act on it when it becomes a habit."
        )
    else:
        finding = "The scoreboard shows nobody as having left. If someone did, edit the match."
        reply = (
            "Our record of it does not show anyone leaving. If you can tell us who and when, we will look "
            "again."
        )
    explain = _after_correcting("who left", _last_edit_of(review.match, "left"), reply)
    return Answer("Did someone leave, and do they often?", finding, evidence), explain


def _about_the_result(case: Case, match: Match) -> tuple[Answer, Explanation]:
    story = story_of_result(match)

    def explain(asked_at: datetime) -> str:
        if match.voided:
            return ""
        if story.outcome_changed_at and story.outcome_changed_at >= asked_at:
            return "Its result was wrong and we have corrected it, so it now counts as it was played."
        if story.score_changed_at and story.score_changed_at >= asked_at:
            return f"Its score was wrong and we have corrected it. That did not change who won. {SCREENSHOT}"
        if story.outcome_changed_at or story.score_changed_at:
            return f"We had already corrected what was first reported, and that still stands. {SCREENSHOT}"
        if case.fingerprint not in ("", match.fingerprint):
            return (
                f"It has another record now than when this case was opened. Please look at it. {SCREENSHOT}"
            )
        return f"Its result is recorded as it was reported to us. {SCREENSHOT}"

    return Answer("What was reported, and by whom?", story.finding, story.evidence), explain


def _about_something_else() -> tuple[Answer, Explanation]:
    finding = "The site cannot check a complaint of this kind. Read it, and add your answer to the reply."
    return Answer("Something else", finding, []), lambda _: ""


def _last_edit_of(match: Match, field: str) -> datetime | None:
    edits = (edit for edit in edits_in_effect(match) if any(row.name == field for row in edit_rows(edit)))
    return max((edit.applied_at for edit in edits if edit.applied_at), default=None)


def _after_correcting(what: str, edited_at: datetime | None, reply: str) -> Explanation:
    corrected = f"Our record of {what} was wrong, and we have corrected it. {reply}"
    return lambda asked_at: corrected if edited_at and edited_at >= asked_at else reply


def _about_conduct(
    category: Case.Category, review: MatchReview, accused: list[Player]
) -> tuple[Answer, Explanation]:
    seats = {seat.participant.player: seat for seat in review.seats if seat.participant.player}
    leads = list(open_leads([player.pk for player in accused or seats]))
    evidence = [
        (f"{lead.player}, {lead.get_kind_display().lower()}: {lead.evidence}", reverse("leads:list"))
        for lead in leads
    ]
    for player in accused:
        line = seats[player].line if player in seats else None
        if line:
            told = f"This was rated match number {line.number:,} for {player}."
            if line.impact is not None and line.owed is not None:
                told += f" Their impact was {line.impact:.2f}, where {line.owed:.2f} was expected."
            evidence.append((told, player.get_absolute_url()))
    who = " or ".join(map(str, accused)) or "anyone in this match"
    found = counted(len(leads), "open lead") if leads else "no open lead"
    finding = f"The nightly search has {found} on {who}."
    if category == Category.CHEATING:
        evidence.append(("Results alone cannot show cheating. Ask for a recording.", ""))
    reply = (
        "One game is rarely enough to tell, so we look at how an account plays over time. We do not share "
        "what we find about other players."
    )
    return Answer(f"{category.label}: is there a pattern?", finding, evidence), lambda _: reply
