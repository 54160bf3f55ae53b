"""Set aside a draft's uploaded anchors that were made for an earlier split. The log tells which."""

from typing import Any

from django.db import migrations


def set_aside(apps: Any, schema_editor: Any) -> None:
    uploaded = apps.get_model("anchors", "Anchor").objects.exclude(file_key="")
    for anchor in uploaded.filter(competition__opens_at=None).select_related("competition"):
        competition = anchor.competition
        log = apps.get_model("audit", "Event").objects.filter(scope=f"competition:{competition.pk}")
        added = log.filter(action=f"added the anchor {anchor.name}, from a file").order_by("pk").last()
        if added and log.filter(pk__gt=added.pk, action__startswith="changed the split").exists():
            anchor.status, anchor.reason = "outdated", "Its predictions were made for an earlier split."
            anchor.save()
            if competition.house_model == anchor.name:
                competition.house_quiz_rmse = competition.house_test_rmse = None
                competition.save()


class Migration(migrations.Migration):
    dependencies = [("anchors", "0002_outdated_status"), ("audit", "0002_append_only")]

    operations = [migrations.RunPython(set_aside, migrations.RunPython.noop)]
