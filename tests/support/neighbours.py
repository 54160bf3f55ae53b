"""Servers that a site talks to, on loopback: a mail server, and an OpenID Connect provider."""

import email
import email.policy
import json
import re
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

from tests.support.servers import eventually


class Inbox:
    def __init__(self):
        self.letters = []

    async def handle_DATA(self, server, session, envelope):
        self.letters.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def text(self, to, subject):
        def found():
            return [each for each in self.letters if each["To"] == to and subject in each["Subject"]]

        return eventually(found)[-1].get_content()

    def link(self, to, subject):
        return re.search(r"http://\S+", self.text(to, subject))[0]


class Provider(BaseHTTPRequestHandler):
    """Signs in one person, without asking."""

    def do_GET(self):
        url, origin = urlsplit(self.path), f"http://{self.headers['Host']}"
        if url.path == "/authorize":
            query = {name: values[0] for name, values in parse_qs(url.query).items()}
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?code=granted&state={query['state']}")
            self.end_headers()
        elif url.path == "/userinfo":
            self.answer(
                {
                    "sub": "1",
                    "preferred_username": "staff1",
                    "email": "staff1@example.edu",
                    "email_verified": True,
                }
            )
        else:
            endpoints = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
            self.answer(
                {"issuer": origin}
                | {f"{name}_endpoint": f"{origin}/{path}" for name, path in endpoints.items()}
            )

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer({"access_token": "access", "token_type": "Bearer"})

    def answer(self, value):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())
