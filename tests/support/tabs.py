"""Filling in a page's form as a browser would, hidden fields and all."""

from html import unescape
from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.name, self.is_in_text = [], None, False

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        if tag == "form":
            self.forms.append({"action": found.get("action"), "fields": {}, "names": set()})
        elif tag in ("input", "select", "textarea", "button") and self.forms:
            self.forms[-1]["names"].add(found.get("name"))
            self.name = None if "disabled" in found or tag == "button" else found.get("name")
            self.is_in_text = tag == "textarea"
            if tag == "input" and (
                found.get("type") not in ("checkbox", "radio", "file") or "checked" in found
            ):
                self._add(found.get("value", "on" if "checked" in found else ""))
        elif tag == "option" and "selected" in found:
            self._add(found["value"])

    def handle_data(self, text):
        if self.is_in_text:
            self._add(text.removeprefix("\n").replace("\n", "\r\n"))

    def handle_endtag(self, tag):
        self.is_in_text = False

    def _add(self, value):
        if self.name:
            self.forms[-1]["fields"].setdefault(self.name, []).append(value)


class Tab:
    """A page as it was when it was loaded."""

    def __init__(self, client, path):
        self.client = client
        self._show(client.get(path, follow=True))

    def _show(self, answer):
        assert answer.status_code == 200
        self.path, self.text = answer.request["PATH_INFO"], unescape(answer.text)
        parser = _Forms()
        parser.feed(answer.text)
        self.forms = parser.forms

    def send(self, action=None, **typed):
        """Post the first form with this `action`, or else with these fields. The answer replaces the page."""
        form = next(
            each
            for each in self.forms
            if ((each["action"] or self.path).endswith(action) if action else typed.keys() <= each["names"])
        )
        fields = {name: value for name, value in (form["fields"] | typed).items() if value is not None}
        referer = {"Referer": f"http://testserver{self.path}"}
        self._show(self.client.post(form["action"] or self.path, fields, follow=True, headers=referer))
        return self
