from django import template
from django.http import HttpRequest

from tenpercent.accounts.letters import last_letter
from tenpercent.mail.models import Letter

register = template.Library()


@register.inclusion_tag("account/snippets/letter.html")
def letter_outcome(request: HttpRequest, address: str = "", hide_content: bool = False) -> dict[str, object]:
    """Show what became of the last letter that this browser asked for, if it went to `address`.

    With `hide_content`, a server's verdict on the text is left out: the text tells if there is an account.
    """
    letter = last_letter(request)
    if letter and address and letter.address != address:
        letter = None
    if letter and hide_content and letter.fault == Letter.Fault.CONTENT:
        letter = Letter(address=letter.address, state=Letter.State.SENT)
    return {"letter": letter, "path": request.path}
