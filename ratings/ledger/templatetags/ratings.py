from typing import Any

from django import template

from elefrac_admin.web.markup import explained
from ratings.ledger.comparison import named_moves
from ratings.ledger.glossary import TERMS
from ratings.ledger.tables import played_day, played_time
from ratings.models import mode_label

register = template.Library()

register.filter(named_moves)
register.filter(mode_label)
register.filter(played_day)
register.filter(played_time)


@register.simple_tag
def term(key: str, label: Any) -> str:
    return explained(label, TERMS[key])
