"""A made-up dump of the tables that PUBobot2 creates."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

A, B, C = (str(8894619317271989211 + n) for n in range(3))
DUMP = {
    "qc_matches.csv": "match_id,channel_id,queue_name,at,ranked,winner,alpha_score,beta_score,maps\n"
    '1,7,4v4,1772395200,1,0,1,0,"Arabia\nArena"\n2,7,4v4,1772398800,1,1,2,3,\n3,7,duel,1772402400,1,NULL,0,0,NULL\n'
    "4,7,4v4,1772406000,0,NULL,NULL,NULL,\n5,7,4v4,1772409600,1,0,1,0,\n",
    "qc_player_matches.csv": "match_id,channel_id,user_id,nick,team\n"
    + "".join(f"{n},7,{A},Old,0\n{n},7,{B},Bo,1\n" for n in range(1, 5))
    + f"1,7,{C},Unpicked,NULL\n5,7,{A},Old,0\n",
    "qc_players.csv": f"channel_id,user_id,nick,rating,deviation\n7,{A},Ash,1800,100\n7,{B},Bo,NULL,NULL\n",
    "qc_rating_history.csv": f"channel_id,match_id,user_id,reason\n7,NULL,{A},inactivity rating decay\n"
    f"7,NULL,{B},manual seeding\n7,1,{A},4v4\n",
}


def write_dump(folder, **changed):
    """A table's name gives a function that changes its text, or `None` to leave it out."""
    for name, content in DUMP.items():
        if change := changed.get(name.removesuffix(".csv"), str):
            (folder / name).write_text(change(content))
        else:
            (folder / name).unlink(missing_ok=True)
    return folder


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(f"dump/{name}", text)
    return SimpleUploadedFile("dump.zip", content.getvalue())
