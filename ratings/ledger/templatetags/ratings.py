from typing import Any

from django import template

from elefrac_admin.web.formats import explained
from ratings.glossary import TERMS
from ratings.models import mode_label
from ratings.services.ledger.comparison import named_moves

register = template.Library()

register.filter(named_moves)
register.filter(mode_label)


@register.simple_tag
def term(key: str, label: Any) -> str:
    return explained(label, TERMS[key])
