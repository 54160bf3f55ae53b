import re


def page_token(client, path="/profile/"):
    """The masked CSRF token of a newly rendered page."""
    return re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(path).text)[1]


def filled(client, page="/profile/", **fields):
    """What a browser would post from a newly rendered page."""
    return {"csrfmiddlewaretoken": page_token(client, page), **fields}
