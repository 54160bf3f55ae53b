"""Starting Django from a command, a server or a worker."""

import os


def use_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tenpercent.site.settings")


def manage(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    use_settings()
    execute_from_command_line(["tenpercent manage", *arguments])


def open_site() -> None:
    """Load the apps and bring the database up to date."""
    import django
    from django.core.management import call_command

    use_settings()
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=True)
    call_command("createcachetable", verbosity=0)
