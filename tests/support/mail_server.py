"""A real SMTP server on loopback that can refuse, defer and hang."""

import asyncio
from contextlib import contextmanager

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from tests.support.neighbours import Inbox
from tests.support.servers import free_port

HANG = "hang"
MAIL_PASSWORD = "right"


class MailServer(Inbox):
    """`replies` maps MAIL, RCPT, DATA, QUIT or a recipient to the reply that it gets, or to HANG."""

    def __init__(self):
        super().__init__()
        self.replies, self.attempts = {}, 0

    async def reply(self, *steps):
        found = next((self.replies[step] for step in steps if step in self.replies), None)
        if found == HANG:
            await asyncio.Event().wait()
        return found

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.attempts += 1
        envelope.mail_from = address
        return await self.reply("MAIL") or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return await self.reply(address, "RCPT") or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        return await self.reply("DATA") or await super().handle_DATA(server, session, envelope)

    async def handle_QUIT(self, server, session, envelope):
        return await self.reply("QUIT") or "221 Bye"


def _check_password(server, session, envelope, mechanism, login):
    return AuthResult(success=login.password == MAIL_PASSWORD.encode(), handled=False)


@contextmanager
def mail_server():
    server = MailServer()
    server.port = free_port()
    controller = Controller(
        server, hostname="127.0.0.1", port=server.port, authenticator=_check_password, auth_require_tls=False
    )
    controller.start()
    try:
        yield server
    finally:
        controller.stop()
