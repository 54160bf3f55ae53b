"""Starting Django from a command, a server or a worker."""

import os

from tenpercent_scoring.errors import InputError


def use_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tenpercent.site.settings")


def manage(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    use_settings()
    execute_from_command_line(["tenpercent manage", *arguments])


def open_site() -> None:
    """Load the apps and bring the database up to date."""
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import call_command
    from django.db import OperationalError

    use_settings()
    try:
        django.setup()
        call_command("migrate", verbosity=0, skip_checks=True)
    except ImproperlyConfigured as error:
        advice = " Install tenpercent with its extra: pip install '.[postgres]'." * ("psycopg" in str(error))
        raise InputError(f"{error}.{advice}") from None
    except OperationalError as error:
        raise InputError(f"The database cannot be used: {error}") from None
