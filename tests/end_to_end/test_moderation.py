from playwright.sync_api import expect

from tests.support import example
from tests.support.pages import log_in


def test_from_a_name_and_a_rough_time_to_a_void_and_its_undo(page, local_site, tmp_path):
    site, password = local_site, local_site.add_admin()
    site.evaluate(f"User.objects.create_user('mod', password='{password}', is_staff=True, is_moderator=True)")
    (matches := tmp_path / "matches.csv").write_text(example.MATCHES)
    site.run("import_matches", matches)
    original = site.run("export_ratings", "--as-of", "2026-05-01").stdout
    site.serve()

    log_in(page, site, password, "mod")
    page.get_by_role("link", name="Cases").click()
    page.get_by_label("Player", exact=True).fill("bir")
    page.get_by_label("Around").fill("2026-03-09")
    page.get_by_label("Time of day").select_option("Evening")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("tbody b").first).to_have_text("Birch")
    page.get_by_role("link", name="Open a case").first.click()
    expect(page.get_by_label("Who complained").locator(":checked")).to_have_text("Birch")
    page.get_by_label("What they said").fill("Monday night was rigged")
    page.get_by_role("button", name="Open the case").click()
    expect(page.get_by_text("could not be split into equal numbers")).to_be_visible()

    page.get_by_text("Other sides, rating changes").click()
    page.get_by_role("radiogroup", name="Birch").get_by_label("Side 1").check()
    page.get_by_role("button", name="Try these sides").click()
    expect(page.get_by_role("status")).to_contain_text("2v1, gap")

    page.get_by_text("Correct", exact=True).click()
    page.get_by_role("link", name="Void the match").click()
    page.get_by_label("Reason").fill("The server was lagging")
    page.get_by_role("button", name="Propose and preview").click()
    expect(page.get_by_text("This waits for an admin.")).to_be_visible()
    page.get_by_role("button", name="Log out").click()

    log_in(page, site, password)
    page.get_by_role("link", name="Corrections").click()
    page.get_by_role("link", name="Void a match").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("The correction is applied.")).to_be_visible()
    assert site.run("export_ratings", "--as-of", "2026-05-01").stdout != original

    page.get_by_role("button", name="Preview an undo").click()
    page.get_by_label("Why undo it?").fill("It was the wrong match")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("The correction is undone.")).to_be_visible()
    assert site.run("export_ratings", "--as-of", "2026-05-01").stdout == original
