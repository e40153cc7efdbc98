"""The words for sides and results that files and game servers may use."""

from ratings.core.records import SIDES, Result

TEAM_SPELLINGS = {
    spelling.format(team): team
    for team in SIDES
    for spelling in ("{}", "{}.0", "{}.00", "team {}", "side {}")
}
RESULT_SPELLINGS = {
    **dict.fromkeys(["win", "won", "w"], Result.WIN),
    **dict.fromkeys(["loss", "lost", "lose", "l"], Result.LOSS),
    **dict.fromkeys(["draw", "tie", "d"], Result.DRAW),
}
