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
