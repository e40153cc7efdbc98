from django.core.files.uploadedfile import SimpleUploadedFile

from ratings.models import Player
from tests.support.history import work_off_jobs
from tests.support.pages import text_of


def follow(admin, response):
    work_off_jobs()
    return admin.get(response.url, follow=True)


def upload(admin, kind, text, encoding):
    file = SimpleUploadedFile("club.csv", text.encode(encoding))
    return follow(admin, admin.post(f"/jobs/new/{kind}/", {"file": file}))


def press(admin, page, action, **sent):
    return follow(admin, admin.post(f"/jobs/{page.context['job'].pk}/{action}/", sent))


def players(admin, name, encoding):
    return upload(admin, "import_players", f"player_id\n{name}\n", encoding)


def ids():
    return set(Player.objects.values_list("external_id", flat=True))


def test_an_encoding_is_chosen_from_samples_and_remembered_for_text_that_is_not_utf_8(admin):
    refusal = players(admin, "Иван", "cp1251")
    assert "Row 2 is not utf-8" in text_of(refusal)
    assert "Western Èâàí" in text_of(refusal)
    assert "Cyrillic Иван" in text_of(refusal)
    press(admin, press(admin, refusal, "encoding", encoding="windows-1251"), "apply")

    preview = players(admin, "Ольга", "cp1251")
    assert "it was read as Cyrillic. Check that this is spelt right: Ольга" in text_of(preview)
    press(admin, preview, "apply")
    press(admin, players(admin, "Zoë", "utf-8"), "apply")
    press(admin, press(admin, players(admin, "Noël", "cp1252"), "encoding", encoding="windows-1252"), "apply")
    assert ids() == {"Иван", "Ольга", "Zoë", "Noël"}

    refusal = players(admin, "Åsa", "utf-16")
    assert [sample.text for sample in refusal.context["encodings"] if sample.text] == ["Åsa"]


def test_a_choice_that_was_only_previewed_is_not_remembered(admin):
    press(admin, players(admin, "Иван", "cp1251"), "encoding", encoding="windows-1252")
    assert "is not utf-8" in text_of(players(admin, "Ольга", "cp1251"))


def test_a_sheet_with_its_own_titles_goes_on_to_the_mapping_page(admin):
    refusal = upload(admin, "import_matches", "日付,赤,青,勝者\n2026-03-01,太郎,花子,赤\n", "cp932")
    page = press(admin, refusal, "encoding", encoding="cp932")
    assert [title for title, _ in page.context["form"].columns] == ["日付", "赤", "青", "勝者"]
