import secrets
from typing import Any

from django import template
from django.core.paginator import Page
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from elefrac_admin import wording
from elefrac_admin.web import markup
from elefrac_admin.web.charts import Chart
from elefrac_admin.web.once import TOKEN_FIELD

register = template.Library()

for formatter in (
    wording.number,
    wording.count,
    wording.score,
    wording.clock,
    wording.percent,
    markup.change,
    wording.day,
    markup.moment,
):
    register.filter(formatter.__name__, formatter)
register.simple_tag(wording.counted)
register.simple_tag(markup.explained)


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, route: str, label: str, keep: str = "") -> str:
    """`keep` names the parameters of this page's address that the other tabs share."""
    asked, address = context.request.GET, reverse(route)
    kept = {name: asked[name] for name in keep.split() if asked.get(name)}
    current = "page" if context.request.path == address else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', reverse(route, query=kept), current, label)


@register.simple_tag(takes_context=True)
def form_tokens(context: template.RequestContext) -> str:
    """Every form that posts needs these, against forgery and against being sent twice."""
    tokens = {"csrfmiddlewaretoken": context["csrf_token"], TOKEN_FIELD: secrets.token_urlsafe(16)}
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', tokens.items())


@register.filter
def page_numbers(page: Page[Any]) -> list[int | str]:
    return list(page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1))


@register.inclusion_tag("widgets/chart.html")
def chart(drawn: Chart) -> dict[str, Chart]:
    return {"chart": drawn}


@register.simple_tag(takes_context=True)
def query_with(context: template.RequestContext, name: str, value: object, without: str = "") -> str:
    """Like `querystring`, for a parameter whose name is itself a variable."""
    query = context.request.GET.copy()
    query[name] = str(value)
    query.pop(without, None)
    return f"?{query.urlencode()}"


@register.filter
def link(target: Any) -> str:
    return format_html('<a href="{}">{}</a>', target.get_absolute_url(), target)


@register.filter
def setting(value: float | bool) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else f"{value:.7g}"
