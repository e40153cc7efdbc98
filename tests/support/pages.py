import html
import json
import re

from django.utils.html import strip_tags

from ratings.models import Player
from tests.support.text import Text


def text_of(response):
    """What a reader sees, on one line."""
    assert response.status_code == 200
    markup = re.sub(r"<script.*?</script>", "", response.content.decode(), flags=re.DOTALL)
    return Text(" ".join(html.unescape(strip_tags(markup.replace("><", "> <"))).split()))


def figures_of(response):
    found = re.findall(r'<script type="application/json">(.*?)</script>', response.content.decode())
    return [json.loads(figure) for figure in found]


def listed(response, attribute):
    """One attribute of each record on a list's page."""
    return [attribute(row.record) for row in response.context["table"].page.object_list]


def log_in(page, site, password, username="admin"):
    """In a real browser."""
    page.goto(site.url)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def page_of(client, player_id):
    return client.get(Player.objects.get(external_id=player_id).get_absolute_url())


def say_yes(client, asked):
    """Presses the button under a page's questions."""
    sent = dict(asked.wsgi_request.POST.lists()) | {"answered": asked.context["form"].confirmation.keys}
    return client.post(asked.wsgi_request.get_full_path(), sent, follow=True)
