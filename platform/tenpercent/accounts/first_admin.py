"""The link that makes a site's first admin. It is void as soon as there is one."""

from datetime import timedelta

from django.core import signing

from tenpercent.accounts.models import Account, site_admins

LIFETIME = timedelta(days=1)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first-admin", sep=".")


def first_admin() -> Account | None:
    return site_admins().first()


def make_key() -> str:
    return _signer().sign("admin")


def key_is_valid(key: str) -> bool:
    try:
        _signer().unsign(key, max_age=LIFETIME)
    except signing.BadSignature:
        return False
    return first_admin() is None
