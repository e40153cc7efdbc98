"""Data that a release stored opens whole, and what it was sent is still known when it comes again."""

import json
import re
import shutil
import sqlite3
import tarfile
from contextlib import closing
from math import isclose
from pathlib import Path

import psycopg
import pytest

from elefrac_admin.jobs.queue import _digest
from tests.support.sites import Site, throwaway_postgresql

FORMATS = "format_1", "format_2"

# An upgrade may build these afresh, so they are compared by what they mean: as ratings, exports and pages.
DERIVED = """
    ratings.Generation ratings.StaleMark ratings.MatchRating ratings.RatingHistory ratings.PlayerRating
    ratings.DailySnapshot ratings.DailyTally ratings.KillEffect ratings.KillSkill ratings.StaleKills
    matchmaking.MatchWarning matchmaking.Analysis matchmaking.HealthCell matchmaking.DriftCell
"""
# These belong to running processes, and a backup leaves them out.
NOT_IN_A_BACKUP = "sessions.Session jobs.Heartbeat elefrac_admin.SentForm"
# A running job shared its parts with other workers through this table, and nothing outlived the job.
SCRATCH = "jobs.JobPart"
# These were copies that were kept for undoing. They become sources, and the undos at the end try those.
CONVERTED_TABLES = "ratings.ImportedChange"
CONVERTED_COLUMNS = {
    "ratings.Match": "before_edits",
    "matchmaking.ReceivedResult": "displaced",
    "matchmaking.Advice": "is_dismissed",
}
# Even a request that brings nothing new is counted, and an import is a job.
RECORDS_OF_USE = "matchmaking.ApiKey jobs.Job audit.AuditEntry"


@pytest.fixture(scope="session")
def released_sites(tmp_path_factory):
    """Holds a folder for each format, with a folder for each of its sites."""
    folder = tmp_path_factory.mktemp("released")
    for name in FORMATS:
        with tarfile.open(Path(__file__).parent / name / "simulated-sites.tar.xz") as archive:
            archive.extractall(folder / name, filter="data")
    return folder


def differences(old, new, path=""):
    """Where `new` lacks or contradicts something in `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from (
                differences(value, new[key], f"{path}/{key}") if key in new else [f"{path}/{key} is gone"]
            )
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        yield from differences(dict(enumerate(old)), dict(enumerate(new)), path)
    elif old != new and not (type(old) is type(new) is float and isclose(old, new, abs_tol=1e-6)):
        yield f"{path} was {old!r:.200}, and is {new!r:.200}"


def assert_kept(old, new):
    found = list(differences(old, new))
    assert not found, "\n".join(found[:20])


def without(rows, *groups):
    return {table: rows[table] for table in rows.keys() - " ".join(groups).split()}


def promised_rows(rows, database, stored_as):
    """The PostgreSQL site was restored from the backup, and then its admin logged in."""
    in_place = (database, stored_as) == ("sqlite", "database")
    kept = without(rows, DERIVED, SCRATCH, CONVERTED_TABLES, "" if in_place else NOT_IN_A_BACKUP)
    for table, column in CONVERTED_COLUMNS.items():
        for row in kept.get(table, {}).values():
            del row[column]
    # A pickup now points to its queue, and a kept answer is written out. The repeated calls try both.
    for pickup in kept["matchmaking.Pickup"].values():
        del pickup["queue"]
    kept["matchmaking.AnsweredCall"] = kept.pop("matchmaking.PickupRequest", {})
    for call in kept["matchmaking.AnsweredCall"].values():
        call["answer"] = {name: call["answer"][name] for name in ("pickup_id", "state", "side_size", "full")}
    for content_type in kept.get("contenttypes.ContentType", {}).values():
        if content_type["model"] == "pickuprequest":  # It may follow its model's new name.
            del content_type["model"]
    for form in kept.get("elefrac_admin.SentForm", {}).values():
        form["answer"] = ""  # It lasts for ten minutes, and an upgrade forgets it sooner.
    for job in kept["jobs.Job"].values():
        # Format 1's switch of rules had a fingerprint in place of a basis, and its token was made from that.
        if job["parameters"].pop("fingerprint", None):
            del job["token"]
        if job["kind"] == "catch_up":
            job["kind"] = "replay"
            if job["open_request"]:
                job["open_request"] = _digest("replay", False, {})
    for correction in kept["ratings.Correction"].values():
        for effect in filter(None, [correction["preview"], correction["effect"]]):
            if "is_long" in effect:  # By these two, format 1 told whether a preview was stale.
                del effect["basis"], effect["is_long"]
    if (database, stored_as) == ("postgresql", "database"):
        del kept["staff.User"]["1"]["last_login"]
    for code in kept["otp_static.StaticToken"].values():
        del code["token"]  # it is hashed, and a login shows that it still works
    # What was typed as an unknown user name is often a password, so an upgrade is free to forget it.
    attempts = kept["axes.AccessAttempt"].items()
    return kept | {"axes.AccessAttempt": {key: row for key, row in attempts if row["username"] == "staff"}}


def open_released(site, released, database, stored_as):
    if database == "postgresql":
        site.env["DATABASE_URL"] = site.enter_context(throwaway_postgresql())
    if stored_as == "backup":
        site.run("restore", released / "backup.sqlite3")
        return
    if database == "postgresql":
        with psycopg.connect(site.env["DATABASE_URL"]) as server:
            server.execute((released / "postgresql.sql").read_text(encoding="utf-8"))
    else:
        shutil.copytree(released / "data", site.env["ELEFRAC_DATA_DIR"])
    site.run("migrate")


def look_inside(site, function, *arguments):
    site.env["PYTHONPATH"] = str(Path(__file__).parents[2])
    site.evaluate(f"from tests.released import inspection; inspection.{function}(*{arguments})")


@pytest.mark.parametrize("name", ["format_1/glicko2", "format_1/team_skill", "format_2/team_skill_scores"])
@pytest.mark.parametrize("stored_as", ["database", "backup"])
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_site_opens_whole_and_its_inputs_are_duplicates(
    released_sites, tmp_path, database, stored_as, name
):
    released, findings = released_sites / name, tmp_path / "found.json"
    with_pages = stored_as == "database"  # a backup must give the same rows, and so the same pages
    with Site(tmp_path, migrated=False) as site:
        open_released(site, released, database, stored_as)
        look_inside(site, "inspect", str(released / "inputs"), str(findings), with_pages)
    expected, found = (json.loads(path.read_text()) for path in (released / "expected.json", findings))

    assert_kept(promised_rows(expected["rows"], database, stored_as), found["rows"])
    for part in "ratings", "records", "exports":
        assert_kept(expected[part], found[part])
    for part in expected.keys() & {"matches", "after_second_thoughts"}:  # Format 1's record has neither.
        assert found[part] == expected[part]
    assert re.findall(r"\d+", found["verified"]) == re.findall(r"\d+", expected["verified"])
    assert not found["logins"].get("used recovery code")  # Only format 2's record has one to try.
    assert found["logins"] == expected["logins"] | {
        "earlier login": stored_as == "database",  # a restore logs everyone out
        "password alone": False,
        "app's code": True,
        "recovery code": True,
    }
    assert set(found["unfinished_jobs"].values()) == {"succeeded"}
    assert found["pages"] == dict.fromkeys(expected["pages"] if with_pages else [], 200)

    # Only a revoked key is refused. A result that waits in the inbox is still held, and any other is known.
    for answer in expected["answers"]:
        answer.pop("warnings", None)  # A warning about a server's clock depends on today's date.
        (answer.get("draft") or {}).pop("close", None)  # It told players about their tiers.
    assert_kept(expected["answers"], found["answers"])
    assert [answer["code"] for answer in found["answers"] if answer["code"] != 200] == [401]
    statuses = {answer["status"] for answer in found["answers"] if "status" in answer}
    assert statuses - {"received"} == {"duplicate", "held"}  # A complaint is always answered as received.
    for rolled in found["late_rolls"]:
        assert (rolled["code"], rolled["draft"]["draft_number"], len(rolled["draft"]["team_1"])) == (
            200,
            1,
            2,
        )
    assert len(found["late_rolls"]) == (3 if name.startswith("format_2") else 0)
    assert found["imports"].keys() == expected["imports"].keys()
    for summary in found["imports"].values():
        assert re.search(r": 0 new, ", summary), summary
    before, after = (
        without(found[when], DERIVED, RECORDS_OF_USE) for when in ("before_repeats", "after_repeats")
    )
    assert_kept(before, after)
    assert_kept(after, before)
    assert_kept(expected["exports"], found["exports_after_repeats"])


@pytest.mark.parametrize("stored_as", ["database", "backup"])
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_matches_that_a_release_got_wrong_are_listed_and_not_changed_silently(
    released_sites, tmp_path, database, stored_as
):
    released, findings = released_sites / "format_2/astray", tmp_path / "found.json"
    with Site(tmp_path, migrated=False) as site:
        open_released(site, released, database, stored_as)
        look_inside(site, "put_matches_right", str(findings))
    expected, found = (json.loads(path.read_text()) for path in (released / "expected.json", findings))

    assert found["matches"] == expected["matches"]
    assert_kept(expected, found)
    assert found["listed"] == {
        "lost-result": "may_be_lost",
        "lost-scores": ["It has no scores, and its sources give the score 250 to 100."],
        "revived-result": ["It has a win for side 1, and its sources give no result."],
        "ignored-edit": ["It has a win for side 1, and its sources give a win for side 2."],
        "half-score": ["It has a score for one side only, and its sources give the score 250 to 100."],
        "other-half-score": ["It has a score for one side only, and its sources give no scores."],
        "one-side": "one_sided",
    }
    before, after = found["matches"], found["put_right"]
    assert {name for name in before if before[name] != after[name]} == found["listed"].keys() - {
        "lost-result"
    }
    assert "are right" in found["verified"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_an_upgrade_first_saves_the_site_in_its_old_format(released_sites, tmp_path, database):
    """The release made a backup of the same site, which is what its `restore` reads."""
    released = released_sites / "format_1/glicko2"
    with Site(tmp_path, migrated=False) as site:
        open_released(site, released, database, "database")
        site.run("migrate")
    (saved,) = tmp_path.glob("data/backups/before-upgrade-*")

    def contents(path):
        with closing(sqlite3.connect(path)) as file:
            tables = [name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            columns = {
                table: {row[1] for row in file.execute(f"PRAGMA table_info({table})")} for table in tables
            }
            asked = (
                "PRAGMA application_id",
                "SELECT app, name FROM django_migrations",
                "SELECT external_id, fingerprint FROM ratings_match",
                "SELECT lines FROM ratings_ratinghistory",
            )
            return columns, *(sorted(file.execute(query)) for query in asked)

    assert contents(saved) == contents(released / "backup.sqlite3")


@pytest.mark.parametrize("edited_since", [False, True])
def test_format_1s_switches_and_comparisons_still_notice_an_edit(released_sites, tmp_path, edited_since):
    """Job 12 applied preview 11, for rule set 2. Job 18 compared rule set 5 with the live one, which is 4."""
    findings = tmp_path / "found.json"
    with Site(tmp_path, migrated=False) as site:
        shutil.copytree(released_sites / "format_1/glicko2/data", site.env["ELEFRAC_DATA_DIR"])
        site.sql("UPDATE jobs_job SET status = 'queued', report = '{}' WHERE id = 12")
        if edited_since:
            site.sql("""UPDATE ratings_ruleset SET rating = '{"start_rd": 150}' WHERE id IN (2, 5)""")
            site.sql(
                "INSERT INTO audit_auditentry (at, channel, action, detail, subject_type, subject_id) "
                "VALUES ('2025-04-02 00:00:00', 'page', 'Edited a rule set', '', 'ratings.ruleset', 5)"
            )
        site.run("migrate")
        look_inside(site, "follow_up_jobs", str(findings), 11, 18)

    edited = "published fitted has been edited since. Compare again."
    assert json.loads(findings.read_text()) == {
        "applied_as": 12,
        "basis_of_preview": "",
        "why_outdated": edited if edited_since else "",
        "live": 4 if edited_since else 2,
        "has_fresh_preview": edited_since,
    }


def test_the_comparison_allows_additions_and_nothing_else():
    old = {"kept": 1.0, "lost": 2, "changed": [3, 4], "shortened": [5, 6]}
    new = {"kept": 1.0 + 1e-9, "added": 0, "changed": [3, 7], "shortened": [5]}
    assert list(differences(old, new)) == [
        "/lost is gone",
        "/changed/1 was 4, and is 7",
        "/shortened was [5, 6], and is [5]",
    ]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_advice_that_was_dismissed_under_a_release_stays_dismissed(released_sites, tmp_path, database):
    released, dismiss = (
        released_sites / "format_2/team_skill_scores",
        "UPDATE matchmaking_advice SET is_dismissed = true",
    )
    with Site(tmp_path, migrated=False) as site:
        if database == "postgresql":
            site.env["DATABASE_URL"] = site.enter_context(throwaway_postgresql())
            with psycopg.connect(site.env["DATABASE_URL"]) as server:
                server.execute((released / "postgresql.sql").read_text(encoding="utf-8"))
            stored = psycopg.connect(site.env["DATABASE_URL"], autocommit=True)
        else:
            shutil.copytree(released / "data", site.env["ELEFRAC_DATA_DIR"])
            stored = sqlite3.connect(site.sqlite_file, isolation_level=None)
        with closing(stored):
            (live,) = stored.execute(f"{dismiss} RETURNING live_id").fetchall()
        site.run("migrate")
        assert site.sql("SELECT live_id FROM matchmaking_dismissedadvice WHERE NOT is_about_credits") == [
            live
        ]
