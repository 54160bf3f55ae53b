import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword

from tenpercent.accounts.models import Account
from tenpercent.accounts.tokens import revoke_tokens


class Command(changepassword.Command):
    help = "Reset an account's password, and revoke its API tokens."

    def handle(self, *arguments: Any, **options: Any) -> str:
        report = super().handle(*arguments, **options)
        account = Account.objects.get(username=options["username"] or getpass.getuser())
        return f"{report}. API tokens revoked: {revoke_tokens(account)}."
