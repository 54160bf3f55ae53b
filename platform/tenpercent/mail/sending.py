"""Sending e-mail as jobs, so that a mail server's outage neither fails a page nor loses a letter."""

import logging
from collections.abc import Iterable
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import send_mail

from tenpercent.jobs.handlers import Commit, Handler, register
from tenpercent.jobs.queueing import enqueue_all
from tenpercent.mail.models import Letter
from tenpercent_scoring.progress import Progress

logger = logging.getLogger(__name__)


def post(letters: Iterable[Letter], scope: str) -> None:
    """Does nothing where mail is not set up."""
    if settings.MAIL_IS_SET_UP:
        stored = Letter.objects.bulk_create(letters)
        enqueue_all(SEND, [letter.pk for letter in stored], scope, priority=-1)


def _send(letter_id: int, progress: Progress) -> Commit:
    letter = Letter.objects.get(pk=letter_id)
    try:
        send_mail(" ".join(letter.subject.split()), letter.body, None, [letter.address])
    except (SMTPRecipientsRefused, SMTPDataError) as error:
        replies = error.recipients.values() if isinstance(error, SMTPRecipientsRefused) else [error.args]
        if any(reply[0] < 500 for reply in replies):
            raise
        logger.warning("The mail server refused letter %d for good", letter_id)
    return letter.delete


SEND = register(Handler("mail", "mail", _send))
