"""Forgets the forms that have been sent, and their answers. `web.once` stores them."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from elefrac_admin.clock import the_last
from elefrac_admin.models import SentForm

ANSWER_KEPT_FOR, TOKEN_KEPT_FOR = timedelta(minutes=10), timedelta(days=14)


def forget_answers(**which: Any) -> None:
    SentForm.objects.filter(answer__isnull=False, **which).exclude(answer=b"").update(answer=b"")


def forget_old_forms() -> None:
    earliest, latest = the_last(ANSWER_KEPT_FOR)
    forget_answers(at__lt=earliest)
    forget_answers(at__gt=latest)
    SentForm.objects.filter(at__lt=timezone.now() - TOKEN_KEPT_FOR).delete()
