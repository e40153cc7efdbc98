from typing import Any

from django import template
from django.utils.html import format_html

from ratings.glossary import TERMS
from ratings.services.comparison import named_moves

register = template.Library()

register.filter(named_moves)


@register.simple_tag
def term(key: str, label: Any) -> str:
    return format_html('<abbr title="{}">{}</abbr>', TERMS[key], label)
