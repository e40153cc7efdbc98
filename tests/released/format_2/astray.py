"""Leads the release into each order of events that it gets wrong. Only it runs this: see `make.py`.

Each function makes matches with telling ids. It says what would be right, and asserts what the release gives.
"""

from ratings.models import Match
from tests.released.format_2.community import game, received, shown
from tests.support.corrections import field_of

SCORES = 250, 100


def tell(community):
    make_right_matches(community)
    lose_a_result(community)
    lose_scores(community)
    revive_a_result(community)
    ignore_an_edit(community)
    keep_half_a_score(community)
    drop_details(community)
    hold_repeats(community)
    put_everyone_on_one_side(community)


def make_right_matches(community):
    community.report("right-reported", 1, scores=SCORES)
    community.import_games("right-imported.csv", game("right-imported", 1), game("right-edited", 1))
    community.correct("edit", "right-edited", winner=2, team_1_score=100, team_2_score=250)
    community.import_games("right-roster.csv", game("right-completed", 1, winner=None))
    community.import_games("right-result.csv", game("right-completed", 1))
    community.report("right-filled", 1)
    community.import_games("right-scores.csv", game("right-filled", 1, scores=SCORES))
    community.lobby("right-by-lobby", 1)
    community.send("lobbies/right-by-lobby/result", {"winner": 2})
    community.undo_import(community.import_games("right-undone.csv", game("right-undone", 1)))

    assert shown("right-reported") == shown("right-filled") == (1, 250, 100)
    assert shown("right-imported") == shown("right-completed") == (1, None, None)
    assert shown("right-edited") == (2, 100, 250)
    assert shown("right-by-lobby") == (2, None, None)
    assert shown("right-undone") is None


def lose_a_result(community):
    """The server's result should count."""
    sides = community.lobby("lost-result", 2)
    source = community.import_games("lost-result.csv", game("lost-result", 2.3, *sides))
    assert community.send("lobbies/lost-result/result", {"winner": 1})["status"] == "duplicate"
    community.undo_import(source)
    assert shown("lost-result") is None


def lose_scores(community):
    """The server's scores should stay."""
    community.report("lost-scores", 3)
    source = community.import_games("lost-scores.csv", game("lost-scores", 3, scores=SCORES))
    assert community.report("lost-scores", 3, scores=SCORES) == "duplicate"
    community.undo_import(source)
    assert shown("lost-scores") == (1, None, None)


def revive_a_result(community):
    """It should be a roster, because the import of its result is undone."""
    roster = community.import_games("revived-roster.csv", game("revived-result", 4, winner=None))
    result = community.import_games("revived-result.csv", game("revived-result", 4))
    community.undo_import(roster)
    community.undo_import(result)
    community.put_back(roster)
    assert shown("revived-result") == (1, None, None)


def ignore_an_edit(community):
    """Side 2 should win, because the edit is still applied."""
    source = community.import_games("ignored-edit.csv", game("ignored-edit", 5))
    edit = community.correct("edit", "ignored-edit", winner=2)
    community.undo_import(source)
    assert community.report("ignored-edit", 5) == "accepted"
    edit.refresh_from_db()
    assert (edit.state, shown("ignored-edit")) == ("applied", (1, None, None))


def keep_half_a_score(community):
    """The first should have both of its import's scores, and the second should have none."""
    community.report("half-score", 6)
    edit = community.correct("edit", "half-score", team_1_score=300)
    community.import_games("half-score.csv", game("half-score", 6, scores=SCORES))
    community.undo(edit)
    assert shown("half-score") == (1, None, 100)

    community.report("other-half-score", 6)
    source = community.import_games("other-half-score.csv", game("other-half-score", 6, scores=SCORES))
    edit = community.correct("edit", "other-half-score", team_1_score=300)
    community.undo_import(source)
    community.undo(edit)
    assert shown("other-half-score") == (1, 250, None)


def drop_details(community):
    """The scores and the map should be filled in."""
    community.report("dropped-details", 7.3, *community.lobby("dropped-details", 7))
    details = {"winner": 1, "team_1_score": 250, "team_2_score": 100, "map": "Quarry"}
    assert community.send("lobbies/dropped-details/result", details)["status"] == "duplicate"
    assert shown("dropped-details") == (1, None, None)
    assert Match.objects.get(external_id="dropped-details").map == ""


def hold_repeats(community):
    """Each repeat should be a duplicate. The matches themselves are right."""
    community.lobby("held-repeat", 8, "alias opponent")
    community.lobby("held-repeat-erased", 8, "forgotten rival")
    for match_id in "held-repeat", "held-repeat-erased":
        assert community.send(f"lobbies/{match_id}/result", {"winner": 1})["status"] == "accepted"
    community.correct("merge", "right-reported-1", dropped="alias")
    community.correct("erase", "forgotten")
    for match_id in "held-repeat", "held-repeat-erased":
        assert community.send(f"lobbies/{match_id}/result", {"winner": 1})["status"] == "held"
        assert (received(match_id).status, shown(match_id)) == ("held", (1, None, None))


def put_everyone_on_one_side(community):
    """The undo should have been refused."""
    community.report("one-side", 9, "stays moves-first", "moves-second")
    first = community.correct("edit", "one-side", **{field_of("team", "moves-first"): 2})
    community.correct("edit", "one-side", **{field_of("team", "moves-second"): 1})
    community.undo(first)
    lines = Match.objects.get(external_id="one-side").participants
    assert list(lines.values_list("team", flat=True)) == [1, 1, 1]
