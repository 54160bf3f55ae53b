from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "tenpercent.jobs"

    def ready(self) -> None:
        import tenpercent.site.celery  # noqa: F401

        autodiscover_modules("background")
