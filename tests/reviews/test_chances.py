"""Whatever the rules, a match's pages give each side one chance, and name the rule that made the split."""

import csv
import re
from collections import Counter
from math import log

import pytest
from pytest import approx

from matchmaking.models import Lobby
from ratings.models import Match, MatchRating
from tests.support.corrections import correct
from tests.support.history import HEADER, MINUTE, game, import_matches
from tests.support.lab import switch_to
from tests.support.leagues import WITH_EVERYTHING, go_live_with, import_league
from tests.support.pages import text_of

CREDITS = {"short_side_credit": 120, "party_credit": 40, "side_credits": {"dominion": 90, "team_clash": -60}}
SMALL = WITH_EVERYTHING._replace(lobby_sizes=(2, 3, 4, 5))


def page_of(client, match_id):
    return client.get(Match.objects.get(external_id=match_id).get_absolute_url())


def case_of(admin, match_id):
    address = f"/cases/new/{Match.objects.get(external_id=match_id).pk}/"
    return admin.get(admin.post(address, {"category": "unfair_teams", "text": "Unfair"}).url)


def sizes(record):
    return sorted(Counter(human.team for human in record.humans).values())


@pytest.mark.parametrize(
    ("rules", "rule"), [("team_skill_scores", "Most even chance"), (CREDITS, "Closest split with credits")]
)
def test_the_sides_as_played_have_the_ledgers_chance_wherever_they_are_shown(admin, rules, rule):
    records = import_league(SMALL, 60)
    switch_to(rules) if isinstance(rules, str) else go_live_with(**rules)
    for record in records[-10:]:
        page, stored = (
            case_of(admin, record.match_id),
            MatchRating.objects.get(match__external_id=record.match_id),
        )
        review, text = page.context["review"], text_of(page)
        played = {row.win_chance for row in review.balancing.rows if row.was_played}
        assert played == {stored.win_chance} == {page.context["what_if"].chance}
        assert f"{stored.win_chance:.0%} to win" in text
        if "same sides" in review.balancing.sentence:
            assert set(re.findall(r"(\d+%) for side 1", text)) <= {f"{stored.win_chance:.0%}"}
        assert review.balancing.rows[0].label == rule
        assert not re.search("the closest split(?! with credits)", page.context["answers"][0].finding)


def test_the_credits_that_a_match_names_are_those_in_its_chance(staff):
    records = import_league(SMALL, 12)
    plain = dict(MatchRating.objects.values_list("match__external_id", "win_chance"))
    go_live_with(**CREDITS)
    for record in records[4:]:
        rated = MatchRating.objects.get(match__external_id=record.match_id)
        said = re.findall(
            r"Side (\d) counts as (\d+)", " ".join(page_of(staff, record.match_id).context["review"].credits)
        )
        credit, lead = (
            sum(int(points) * (1 if side == "1" else -1) for side, points in said),
            rated.mean_1 - rated.mean_2,
        )
        # Log odds are in proportion to the lead.
        before, after = (log(chance / (1 - chance)) for chance in (plain[record.match_id], rated.win_chance))
        assert after / before * lead == approx(lead + credit, abs=1)


def test_a_record_and_the_ledger_that_differ_are_each_named(server, admin):
    server.result("first", "a", "b", minute=0)
    sides = server.lobby("second", "a", "b", minute=10)
    server.result("second", *sides["team_1"], *sides["team_2"], minute=20)
    then = re.search(r"(\d+%) to win", text := text_of(page_of(admin, "second")))[1]
    assert "when the lobby was formed" not in text
    correct(admin, "void", "first")
    assert f"gave side 1 {then} when the lobby was formed. The 50% above" in text_of(page_of(admin, "second"))


def test_with_no_credit_an_uneven_game_shows_how_short_sides_fared_and_no_chance(admin):
    records = import_league(SMALL, 60)
    short = [record for record in records if sizes(record)[1] - sizes(record)[0] == 1]
    won = sum(sum(human.team == r.winner for human in r.humans) == sizes(r)[0] for r in short)
    for record in short[-3:]:
        for page in (page_of(admin, record.match_id), case_of(admin, record.match_id)):
            text = text_of(page)
            assert f"sides that were a player short won {won} of {len(short)} games" in text
            assert not re.search(r"% to win|% chance|side 1 wins|most even teams possible", text)
            rows = page.context["review"].balancing.rows
            assert all(row.win_chance is None for row in rows if row.option.players_short)

    listed = csv.DictReader(
        b"".join(admin.get("/matches/?export=csv").streaming_content).decode("utf-8-sig").splitlines()
    )
    uneven = {record.match_id for record in records if len(set(sizes(record))) > 1}
    assert {row["match_id"] for row in listed if not row["win_chance"]} == uneven
    go_live_with(short_side_credit=100)
    assert "% to win" in text_of(page_of(admin, short[-1].match_id))


def test_a_solo_against_two_is_told_whether_the_split_made_up_for_it(server, admin):
    import_matches(HEADER + game("0", "a b", "c", -MINUTE))
    replies = []
    for match_id in ("before", "after"):
        sides = server.lobby(match_id, *(f"{match_id}-{n}" for n in "123"))
        lobby = text_of(admin.get(Lobby.objects.get(external_id=match_id).get_absolute_url()))
        assert ("won 0 of 1 game" in lobby, "120 for each missing player" in lobby) == (
            not replies,
            bool(replies),
        )
        server.result(match_id, " ".join(sides["team_1"]), " ".join(sides["team_2"]))
        go_live_with(short_side_credit=120)
        replies.append(case_of(admin, match_id).context["answers"][0].replies[0].text)
    assert "did not make up for the missing player" in replies[0]
    assert "allowing for the missing player" in replies[1]
