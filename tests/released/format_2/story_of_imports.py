"""The part of the story in which files bring matches and ratings, and imports are undone."""

from django.core.files.uploadedfile import SimpleUploadedFile
from matchmaking.services.results import inbox

from elefrac_admin.jobs.models import Job
from ratings.models import Correction, Match, MatchImport
from tests.released.format_2.community import game, received, shown
from tests.support import corrections
from tests.support.history import command, work_off_jobs

SCORES = 250, 100
SHEET = """\
Night,Red team,Blue team,Victor,Red score,Blue score,Arena
2025-03-28,"Ash, Björk","Hazel, Ivy",Red,16,9,Quarry
2025-03-28,"Ash, Hazel","Björk, Ivy",Blue,12,16,Harbour
2025-03-29,"Ash, Ivy","Björk, Hazel",,,,Quarry
2025-03-29,"Ash, Ivy","Ash, Hazel",Red,16,2,Quarry
"""
SHEET_COLUMNS = ["played_at", "team_1", "team_2", "winner", "team_1_score", "team_2_score", "map"]
PUBOBOT_DUMP = {
    "qc_matches.csv": """\
match_id,at,queue_name,winner,ranked,alpha_score,beta_score,maps,channel_id
1,1743015600,1v1,0,1,3,1,Quarry,900
2,1743019200,1v1,NULL,1,0,0,NULL,900
3,1743022800,1v1,NULL,0,NULL,NULL,NULL,900
""",
    "qc_player_matches.csv": "match_id,user_id,team,nick\n"
    + "".join(f"{n},111111111111111111,0,Juniper\n{n},222222222222222222,1,Kapok\n" for n in (1, 2, 3)),
    "qc_players.csv": "user_id,nick\n111111111111111111,Juniper the Second\n222222222222222222,Kapok\n",
}
CARRIED = """\
player_id,player_name,rating,rd,as_of
ash,Ash,1800,100,
veteran,Veteran,1650,,
111111111111111111,,1420,90,2025-03-27T00:00:00Z
"""


def upload(community, name, content):
    """Returns the address of the job that reads the file."""
    file = SimpleUploadedFile(name, content.encode())
    address = community.submit("/jobs/new/import_matches/", file=file)
    work_off_jobs()
    return address


def move_in(community):
    """The sheet's last row is bad, and is left out."""
    (community.inputs / "sheet.csv").write_text(SHEET, encoding="utf-8")
    upload(community, "sheet.csv", SHEET)
    menus = {f"column-{position}": ours for position, ours in enumerate(SHEET_COLUMNS)}
    mapping = f"/imports/job/{Job.objects.get(kind='survey_file').pk}/mapping/"
    preview = community.submit(mapping, new_mode="Sheet night", time_zone="Europe/Berlin", **menus)
    work_off_jobs()
    community.submit(f"{preview}apply/")
    work_off_jobs()
    assert Match.objects.filter(mode="sheet_night").count() == 3
    community.given["mapped_files"] = ["sheet.csv"]

    (community.inputs / "pubobot").mkdir()
    for name, content in PUBOBOT_DUMP.items():
        (community.inputs / "pubobot" / name).write_text(content)
    community.run_import("import_pubobot", "pubobot")

    (community.inputs / "wrong-ratings.csv").write_text("player_id,rating\nbirch,30\n")
    command("import_ratings", community.inputs / "wrong-ratings.csv", "--centre", 25, "--scale", 24)
    community.undo(Correction.objects.get(kind="carry"))
    community.import_file("import_ratings", "ratings.csv", CARRIED, "--centre", "1500")


def import_undo_and_put_back(community):
    """Three imports do the same things. One stays in use, one is undone, and one is undone and put back."""
    sources = {fate: _import_one_of_everything(community, fate) for fate in ("live", "taken-back", "back")}
    withdrawal = community.undo_import(sources["taken-back"])
    community.undo_import(sources["back"])
    community.put_back(sources["back"])

    for fate in "live", "back":
        for kind in "new", "completed", "server-roster", "filled":
            assert shown(f"{fate}-{kind}") == (1, 250, 100), (fate, kind)
    assert shown("taken-back-new") is None
    assert shown("taken-back-completed") == shown("taken-back-server-roster") == (None, None, None)
    assert shown("taken-back-filled") == shown("taken-back-reported-too") == (1, None, None)
    # A later version must still be able to take these two steps.
    community.given["second_thoughts"] = {"undo_import": sources["live"].pk, "put_back": withdrawal.pk}

    for _ in "rejected", "proposed":
        address = f"/corrections/import/{sources['back'].pk}/withdraw/"
        community.submit(address, reason="Simulated")
    corrections.decide(community.admin, Correction.objects.latest("pk"), "reject")


def _import_one_of_everything(community, fate):
    def scored(kind, **more):
        body = game(f"{fate}-{kind}", 14, scores=SCORES, map="Quarry", duration=754, **more)
        body["players"][0] |= {"score": 31, "player_name": f"Named in {fate}.csv"}
        return body

    community.import_games(f"{fate}-rosters.csv", game(f"{fate}-completed", 14, winner=None))
    community.report(f"{fate}-server-roster", 14, winner=None)
    community.report(f"{fate}-filled", 14)
    for_the_inbox = [game(f"{fate}-shared", 14 + n, f"{fate}-a{n}", f"{fate}-b{n}") for n in (0, 1)]
    games = [*map(scored, ["new", "completed", "server-roster", "filled"]), game(f"{fate}-reported-too", 14)]
    source = community.import_games(f"{fate}.csv", *games, *for_the_inbox)
    assert community.report(f"{fate}-reported-too", 14) == "duplicate"
    assert received(f"{fate}-shared").hold == "shared_id"
    return source


def take_freed_ids(community):
    """An import is undone with two of its matches edited. Then three of its ids are used again."""
    names = "edited-and-hidden", "edited-and-imported-again", "taken-by-import", "taken-by-server"
    source = community.import_games("mistaken.csv", *(game(name, 16) for name in names))
    for name in names[:2]:
        community.correct("edit", name, winner=2, team_1_score=100, team_2_score=250)
    community.undo_import(source)
    community.import_games("put-right.csv", game(names[1], 16), game(names[2], 16, winner=2))
    community.report(names[3], 16, winner=0)

    assert list(map(shown, names)) == [None, (2, 100, 250), (2, None, None), (0, None, None)]
    assert Match.with_hidden.exclude(freed_id="").count() == 3


def overrule_imports(community):
    """Servers complete a roster and contradict a result. One of the two imports is then undone."""
    for name in "kept", "withdrawn":
        roster, result = f"{name}-roster", f"{name}-overruled"
        games = game(roster, 17, winner=None), game(result, 17, scores=SCORES)
        source = community.import_games(f"{name}.csv", *games)
        assert community.report(roster, 17) == "accepted"
        assert community.report(result, 17, winner=2) == "held"
        inbox.file_results(community.actor, {received(result).pk: f"{inbox.UNDER}{result}"})
        if name == "withdrawn":
            community.undo_import(source)
        assert (shown(roster), shown(result)) == ((1, None, None), (2, None, None))
    assert MatchImport.objects.filter(state="withdrawn").count() == 3


def recover_a_misfiled_result(community):
    games = game("lost", 12, "i7", "i8", winner=None), game("found", 12, "i7", "i8")
    community.import_games("misfiled.csv", *games)
    command("recover_results")
    assert (shown("lost"), shown("found")) == ((1, None, None), None)
