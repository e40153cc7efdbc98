"""A form asks about a likely slip once, and takes it at a second press."""

import pytest
from django import forms
from django.http import HttpResponse
from django.urls import path

from elefrac_admin import urls
from elefrac_admin.questions import Question, Unanswered, require_answers
from elefrac_admin.web.editing import EditPage
from tests.support.markup import filled_in, saying_yes
from tests.support.pages import text_of

pytestmark = pytest.mark.urls(__name__)
saved = []


class WordsForm(forms.Form):
    first = forms.CharField()
    second = forms.CharField()


class Words(EditPage):
    """Asks about its second word only once the first is settled."""

    form_class = WordsForm
    confirm_label = "Yes, both"

    def submit(self, form):
        words = {name: form.cleaned_data[name] for name in ("first", "second")}
        for name, word in words.items():
            question = Question(f'{name}\r\n\x00"<é>,{word}', f"Really {word}?", "/players/", "Look")
            require_answers([question], self.answered)
        saved.append(words)
        return HttpResponse("Saved")


urlpatterns = [path("words/", Words.as_view()), *urls.urlpatterns]


@pytest.fixture
def asked(admin):
    saved.clear()
    return admin.post("/words/", filled_in(admin.get("/words/"), first="<b>one", second="two"))


def test_answers_add_up_and_a_double_click_saves_once(admin, asked):
    assert "Really <b>one? Look Yes, both" in text_of(asked)
    asked_again = admin.post("/words/", saying_yes(asked))
    assert "Really two?" in text_of(asked_again)
    assert "Really <b>one?" not in text_of(asked_again)
    assert not saved
    sent = saying_yes(asked_again)
    assert [admin.post("/words/", sent).content for _ in range(2)] == [b"Saved"] * 2
    assert saved == [{"first": "<b>one", "second": "two"}]


def test_a_changed_value_is_asked_about_afresh(admin, asked):
    assert "Really three?" in text_of(admin.post("/words/", saying_yes(asked, first="three")))


@pytest.mark.parametrize("answered", [{}, {"answered": "["}, {"answered": "7"}, {"answered": "[[], null]"}])
def test_anything_but_the_button_answers_nothing(admin, asked, answered):
    assert "Really <b>one?" in text_of(admin.post("/words/", filled_in(asked) | answered))


def test_elsewhere_the_open_questions_are_a_plain_refusal():
    with pytest.raises(Unanswered, match=r"^B\? C\?$") as raised:
        require_answers((Question(key, f"{key.upper()}?") for key in "abc"), ["a"])
    assert [question.key for question in raised.value.questions] == ["b", "c"]
