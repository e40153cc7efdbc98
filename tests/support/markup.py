from html.parser import HTMLParser


def elements_of(response):
    """Each element's tag and attributes. Other kinds of answer have none."""
    found = []
    if response["Content-Type"].startswith("text/html"):
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
        parser.feed(response.content.decode())
    return found


def assert_no_inline_script(response):
    """The policy forbids it, and the page does not depend on any."""
    address = response.request["PATH_INFO"]
    assert "script-src 'self'" in response["Content-Security-Policy"].split("; "), address
    for tag, attributes in elements_of(response):
        if tag == "script" and attributes.get("type") != "application/json":
            assert attributes.get("src", "").startswith("/static/"), address
        for name, value in attributes.items():
            assert not name.startswith(("on", "hx-on")), (address, name)
            assert not (name in ("href", "action") and value.startswith("javascript:")), address


def assert_each_form_acts_once(response):
    """Each form that is protected against forgery has its own token against being sent twice."""
    fields = [attributes for tag, attributes in elements_of(response) if tag == "input"]
    tokens = {field["value"] for field in fields if field.get("name") == "once"}
    assert len(tokens) == sum(field.get("name") == "csrfmiddlewaretoken" for field in fields), (
        response.request
    )


def filled_in(response, **typed):
    """What a browser would send for the page's last form that posts, with these changes."""
    sent, select = {}, None
    for tag, attributes in elements_of(response):
        name = attributes.get("name")
        if tag == "form" and attributes.get("method") == "post":
            sent = {}
        elif tag == "select":
            select = name
        elif tag == "option" and (select not in sent or "selected" in attributes):
            sent[select] = attributes.get("value", "")
        elif tag == "input" and name and (attributes.get("type") != "checkbox" or "checked" in attributes):
            sent[name] = attributes.get("value", "on" if "checked" in attributes else "")
    return sent | typed


def saying_yes(response, **typed):
    """What a browser would send at a press of the button under a form's questions."""
    (button,) = (found for _, found in elements_of(response) if found.get("name") == "answered")
    return filled_in(response, answered=button["value"], **typed)
