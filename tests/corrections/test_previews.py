"""Applying does what the preview showed. Later results never make one stale; a change of its basis does."""

import sys
from threading import Event

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from pytest import approx

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.runner import recover_interrupted
from elefrac_admin.staff.roles import Role
from ratings.models import Correction, Generation, Match, Player, RuleSet
from tests.support import example
from tests.support.corrections import correct, decide, propose
from tests.support.history import (
    HEADER,
    MINUTE,
    command,
    game,
    import_matches,
    ratings,
    roster,
    work_off_jobs,
)
from tests.support.markup import filled_in
from tests.support.pages import text_of
from tests.support.threads import together


def finished(admin, address, **sent):
    job = admin.post(address, sent).url
    work_off_jobs()
    return job


def apply(admin, preview):
    """Returns the page that the admin ends on."""
    return admin.get(finished(admin, f"{preview}apply/"), follow=True)


def switch_preview(admin, name):
    return finished(admin, f"/lab/{RuleSet.objects.get(name=name).pk}/act/", action="promote")


def draft_of_published(admin):
    return admin.post(f"/lab/{RuleSet.objects.get(name='published').pk}/act/", {"action": "copy"}).url


def test_a_void_applies_after_later_results_and_records_what_it_really_did(server, admin):
    server.result("win", "a", "b")
    propose(admin, "void", "win")
    server.result("loss", "c", "a", minute=15)
    server.result("x", "c", "d", minute=40)
    correction = Correction.objects.get()
    assert "The correction is applied" in text_of(decide(admin, correction, "apply"))
    assert ratings()["a"] == approx(921.20, abs=0.005)
    correction.refresh_from_db()
    assert {round(after, 2) for _, _, after in correction.effect["movers"]} >= {921.20, 1000}


@pytest.mark.parametrize("by", ["page", "command"])
def test_a_void_applies_while_results_arrive_back_to_back(transactional_db, server, admin, by):
    server.result("first", "a", "b", minute=0)
    playing, done, sent = Event(), Event(), []

    def play():
        while not done.is_set():
            sent.append(server.result(f"m{len(sent)}", "a", "b", minute=1 + len(sent))[0])
            playing.set()

    def void():
        try:
            playing.wait()
            correct(admin, "void", "first") if by == "page" else command(
                "void_match", "first", "--reason", "x"
            )
        finally:
            done.set()

    together(play, void)
    assert (set(sent), Correction.objects.get().state) == ({"accepted"}, "applied")
    assert f"{len(sent) + 1} matches are right" in command("verify")[1]


def test_a_command_that_is_refused_at_the_last_moment_leaves_no_proposal(example_history, monkeypatch):
    monkeypatch.setattr("matchmaking.corrections.deciding.rate_if_quick", lambda *_: 1 / 0)
    with pytest.raises(CommandError):
        command("void_match", "m2", "--reason", "x")
    assert not Correction.objects.exists()


@pytest.mark.parametrize("change", ["another match in its range", "the cutover", "the rules"])
def test_a_correction_is_stale_once_its_basis_changes_and_the_fresh_preview_applies(server, admin, change):
    server.result("m", "cheat", "a")
    propose(admin, "void_player", "cheat", since="2026-03-01", until="2026-03-02")
    correction = Correction.objects.get()
    seen = correction.preview["digest"]
    if change == "the cutover":
        command("seed_accounts", "--before", "2026-01-01")
    elif change == "the rules":
        apply(admin, switch_preview(admin, "team_skill"))
    else:
        server.result("n", "cheat", "b", minute=30)

    for _ in range(2):  # the same old page, sent again
        page = text_of(decide(admin, correction, "apply", digest=seen))
        assert "nothing was done. Here is a fresh one" in page
    assert ("2 matches changed directly" in page) == (change == "another match in its range")
    assert not Match.objects.filter(voided=True).exists()
    assert "The correction is applied" in text_of(decide(admin, correction, "apply"))


def test_a_void_is_stale_once_its_id_holds_another_result(server, admin):
    server.result("m", "a", "b")
    propose(admin, "void", "m")
    server.result("m", "b", "a")
    key = admin.get("/inbox/").context["cards"][0]["result"].pk
    admin.post("/inbox/act/", {"action": f"file:{key}", f"target-{key}": "under:m"})
    assert "nothing was done" in text_of(decide(admin, Correction.objects.get(), "apply"))


def test_an_old_switch_is_not_applied_after_the_rules_have_changed(example_history, admin, server):
    draft_of_published(admin)
    old = switch_preview(admin, "published copy")
    assert "0 of 4 players would move" in text_of(admin.get(old))
    apply(admin, switch_preview(admin, "team_skill"))

    fresh = apply(admin, old)
    assert "nothing was done. This is a fresh one. 4 of 4 players would move" in text_of(fresh)
    assert Generation.live().rule_set.name == "team_skill"
    server.result("later", "ash", "dune", minute=10**5)
    assert "4 of 4 players moved" in text_of(apply(admin, fresh.request["PATH_INFO"]))


@pytest.mark.parametrize("kind", ["seed_accounts", "recalculate", "import_matches"])
def test_other_previews_rest_on_the_cutover_too(example_history, admin, kind):
    file = SimpleUploadedFile("more.csv", (HEADER + game("more", "a", "b")).encode())
    old = finished(admin, f"/jobs/new/{kind}/", before="2026-03-05T00:00", file=file)
    command("seed_accounts", "--before", "2026-04-01")
    before = ratings()
    assert "This is a fresh one" in text_of(apply(admin, old))
    assert ratings() == before


def test_a_preview_from_before_previews_had_a_basis_is_stale(example_history, admin):
    old = switch_preview(admin, "team_skill")
    job = Job.objects.latest("pk")
    job.report["basis"] = ""  # An upgrade gives it this one.
    job.save()
    assert "This is a fresh one" in text_of(apply(admin, old))


def test_recovery_moves_only_what_its_preview_listed(admin, server):
    import_matches(HEADER + roster("home", "a", "b") + game("elsewhere", "a", "b"))
    old = finished(admin, "/jobs/new/recover_results/")
    import_matches(HEADER + roster("second", "c", "d") + game("astray", "c", "d"))
    fresh = apply(admin, old)
    assert "2 scoreboards would be filed" in text_of(fresh)
    server.result("unrelated", "x", "y")
    assert "2 scoreboards now filed" in text_of(apply(admin, fresh.request["PATH_INFO"]))


@pytest.mark.parametrize("deed", ["edited", "deleted"])
def test_a_comparison_loses_its_verdict_with_its_draft(example_history, admin, deed):
    edit = draft_of_published(admin)
    comparison = finished(admin, edit.replace("edit", "act"), action="compare")
    assert "Preview a switch" in text_of(admin.get(comparison))
    if deed == "edited":
        admin.post(edit, filled_in(admin.get(edit), tau=0.3))
    else:
        admin.post(edit.replace("edit", "act"), {"action": "delete"})
    for page in (comparison, "/lab/"):
        text = text_of(admin.get(page))
        assert (f"published copy has been {deed} since" in text, "published copy:" in text) == (True, False)


def test_only_a_draft_can_be_deleted(admin):
    address = f"/lab/{RuleSet.objects.get(name='team_skill').pk}/act/"
    assert "cannot be deleted" in text_of(admin.post(address, {"action": "delete"}, follow=True))


def test_an_import_that_is_resumed_reports_what_it_added(admin, monkeypatch):
    preview = finished(
        admin, "/jobs/new/import_matches/", file=SimpleUploadedFile("m.csv", example.MATCHES.encode())
    )
    monkeypatch.setattr("matchmaking.imports.importing.rate_waiting_changes", sys.exit)
    with pytest.raises(SystemExit):
        apply(admin, preview)
    recover_interrupted()
    work_off_jobs()
    job = Job.objects.get(kind="import_matches", is_preview=False)
    assert (job.attempts, job.outcome) == (2, "5 matches: 5 new, 0 already stored.")
    assert not Generation.live().stale_marks.exists()


def test_a_future_cutover_is_warned_of(admin):
    assert "That is in the future" in text_of(
        admin.get(finished(admin, "/jobs/new/seed_accounts/", before="2999-01-01T00:00"))
    )


def test_a_merge_says_that_it_widens_a_voided_range_and_its_undo_starts_from_the_shared_rating(admin):
    games = [("cheat", "a", 0), ("alt", "b", 1), ("alt", "c", 2), ("alt", "d", 5000)]
    import_matches(
        HEADER + "".join(game(f"m{at}", winner, loser, at * MINUTE) for winner, loser, at in games)
    )
    correct(admin, "void_player", "cheat", since="2026-03-01", until="2026-03-02")
    assert "It also voids 2 matches" in text_of(
        admin.get(propose(admin, "merge", "cheat", dropped="alt").url)
    )

    merge = Correction.objects.latest("pk")
    decide(admin, merge, "apply")
    assert "lets 2 matches count again" in text_of(decide(admin, merge, "preview"))
    merge.refresh_from_db()
    before = {Player.objects.get(pk=key).external_id: rating for key, rating, _ in merge.preview["movers"]}
    assert (before["alt"], before["cheat"]) == approx((1078.80, 1078.80), abs=0.005)


@pytest.mark.parametrize(("answer", "state"), [("undo", "undone"), ("decline", "applied")])
def test_a_moderators_undo_really_waits_for_an_admin(example_history, admin, client_for, answer, state):
    void, moderator = correct(admin, "void", "m2"), client_for(Role.MODERATOR)
    assert "waits for an admin" not in text_of(decide(moderator, void, "preview"))
    assert "waits for an admin" in text_of(decide(moderator, void, "ask", reason="It was fair"))
    assert "1 proposed correction" in text_of(admin.get("/"))
    assert "Undo asked for" in text_of(admin.get("/corrections/?state=proposed"))
    assert decide(moderator, void, answer, reason="x").status_code == 403

    decide(admin, void, answer, reason="Agreed")
    assert (Correction.objects.get().state, Correction.objects.waiting().count()) == (state, 0)


@pytest.mark.parametrize(
    ("voided", "outcome"), [("earlier", "nothing was done"), ("unrelated", "is applied")]
)
def test_a_colleagues_correction_makes_a_preview_stale_only_if_it_changes_its_figures(admin, voided, outcome):
    import_matches(
        HEADER + game("earlier", "a", "b") + game("m", "a", "c", MINUTE) + game("unrelated", "x", "y")
    )
    propose(admin, "void", "m")
    mine = Correction.objects.get()
    correct(admin, "void", voided)
    assert outcome in text_of(decide(admin, mine, "apply"))
