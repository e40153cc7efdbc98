"""What a case's page leads with: an answer to each kind of complaint that it holds."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.urls import reverse

from elefrac_admin.wording import counted, exact_time, score_line
from matchmaking.cases.judging import Judgement
from matchmaking.models import Case, Lead, Note, ReceivedResult
from matchmaking.reviews.match import MatchReview
from matchmaking.sources.working_out import as_its_sources_have_it
from ratings.core.records import MODES_WITHOUT_SIDES
from ratings.matches.storing import as_reported
from ratings.models import IsLive, Match, Participant, Player

Category = Case.Category
MATCHES_IN_A_RECORD, LINES_FOR_THE_USUAL = 100, 5000
THANKS = "Thanks for telling us. We have looked at the match."


class Answer(NamedTuple):
    question: str
    finding: str
    # Each is a sentence, and an address if there is more to see.
    evidence: list[tuple[str, str]]
    # It is for the player, so it holds no figure and says nothing of anyone's rating or record.
    reply: str


def answers_to(case: Case, notes: Sequence[Note], review: MatchReview, judgement: Judgement) -> list[Answer]:
    answers = []
    for category in dict.fromkeys(filter(None, [case.category, *(note.category for note in notes)])):
        named = (note.about.person for note in notes if note.about and note.category == category)
        accused = list(dict.fromkeys(named))
        if category == Category.LEAVING:
            answers.append(_about_leaving(review, accused))
        elif category == Category.WRONG_RESULT:
            answers.append(_about_the_result(review.match))
        elif category in (Category.UNFAIR_TEAMS, Category.OTHER):
            answers.append(_about_the_teams(review, judgement))
        else:
            answers.append(_about_conduct(Category(category), review, accused))
    # What has been done about it is the first thing that the player wants to hear.
    if judgement.evidence.voided or judgement.evidence.corrections:
        answers.insert(0, _about_the_teams(review, judgement))
        answers = [
            answer._replace(question="What has been done?") if answer == answers[0] else answer
            for answer in answers
        ]
    return list({answer.question: answer for answer in answers}.values())


def open_leads(players: Collection[int]) -> QuerySet[Lead]:
    theirs = Q(player__in=players) | Q(partner__in=players)
    return Lead.objects.filter(theirs, state=Lead.State.OPEN).select_related("player").order_by("-strength")


def _about_the_teams(review: MatchReview, judgement: Judgement) -> Answer:
    sentences, rank = [review.margin.sentence, judgement.unusual], judgement.evidence.rank
    if rank:
        splits = counted(judgement.evidence.legal_splits, "legal split")
        sentences.insert(0, f"The sides as played rank {rank:,} of {splits}.")
    evidence = [(sentence, "") for sentence in sentences if sentence]
    return Answer("Were the teams fair?", judgement.verdict.finding, evidence, judgement.verdict.reply)


def _about_leaving(review: MatchReview, accused: list[Player]) -> Answer:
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
    return Answer("Did someone leave, and do they often?", finding, evidence, f"{THANKS} {reply}")


def _about_the_result(match: Match) -> Answer:
    results = ReceivedResult.objects.filter(
        Q(filed_under=match.external_id) | Q(claimed_id=match.external_id)
    )
    results = results.select_related("server", "entered_by").order_by("pk")
    standing = next((result for result in results if result.fingerprint == match.fingerprint), None)
    unedited = as_its_sources_have_it(match) or as_reported(Match.objects.filter(pk=match.pk))[0]
    reported = _outcome(unedited.winner, score_line(unedited.team_1_score, unedited.team_2_score))
    evidence = []
    if standing:
        finding = f"{standing.sender} reported {reported}, at {exact_time(standing.received_at)}."
        evidence.append(("That report is kept as it came.", standing.get_absolute_url()))
    elif match.imported_by and match.imported_by.job:
        job = match.imported_by.job
        finding = f"{job.parameters['source']['name']}, imported by {job.who}, gave {reported}."
        evidence.append(("The import has its own page.", job.get_absolute_url()))
    else:
        finding = f"An imported file gave {reported}."
    if as_reported(Match.objects.filter(pk=match.pk))[0].scores_disagree:
        evidence.append(("The scores disagree with that result.", ""))
    others = [r for r in results if r.fingerprint != match.fingerprint and r.report.has_result]
    for other in others:
        outcome, status = _outcome(other.report.winner, ""), other.get_status_display().lower()
        told = f"{other.sender} also reported {outcome}, which is {status}."
        evidence.append((told, other.get_absolute_url()))
    if not others:
        evidence.append(("Nobody has reported anything else for this match.", ""))
    reply = (
        "It is recorded as it was reported to us. If you have a screenshot that shows otherwise, we will "
        "correct it."
    )
    return Answer("What was reported, and by whom?", finding, evidence, f"{THANKS} {reply}")


def _outcome(winner: int | None, score_line: str) -> str:
    outcome = {None: "no result", 0: "a draw"}.get(winner) or f"a win for side {winner}"
    return f"{outcome} ({score_line})" if score_line else outcome


def _about_conduct(category: Case.Category, review: MatchReview, accused: list[Player]) -> Answer:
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
    return Answer(f"{category.label}: is there a pattern?", finding, evidence, f"{THANKS} {reply}")
