from django.apps.registry import Apps
from django.db import migrations


def adopt_letters(apps: Apps, schema_editor: object) -> None:
    """Move mail jobs to the mail queue, and copy what they know to their letters."""
    letters = apps.get_model("mail", "Letter").objects
    jobs = apps.get_model("jobs", "Job").objects.filter(kind="mail")
    jobs.update(queue="mail")
    for job in jobs.filter(subject_id__in=letters.values("pk")).exclude(state="done"):
        outcome = {"state": "failed", "reason": job.reason} if job.state == "failed" else {}
        letters.filter(pk=job.subject_id).update(scope=job.scope, created_at=job.created_at, **outcome)
    letters.filter(scope="").delete()  # of deleted drafts, whose jobs went with them


class Migration(migrations.Migration):
    dependencies = [("mail", "0002_outcome"), ("jobs", "0001_initial")]

    operations = [migrations.RunPython(adopt_letters, migrations.RunPython.noop)]
