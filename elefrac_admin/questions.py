"""What a service asks before it does something that is allowed, but is probably a slip."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from elefrac_admin.errors import Refusal


class Question(NamedTuple):
    # It holds the values that the question is about, so that an answer does not cover other values.
    key: str
    text: str
    url: str = ""
    link_text: str = ""


class Unanswered(Refusal):
    """A `FormPage` shows its questions with a button. To any other caller it is a plain refusal."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self.questions = list(questions)
        super().__init__(self.questions)

    def __str__(self) -> str:
        return " ".join(question.text for question in self.questions)


def require_answers(questions: Iterable[Question], answered: Collection[str]) -> None:
    if unanswered := [question for question in questions if question.key not in answered]:
        raise Unanswered(unanswered)
