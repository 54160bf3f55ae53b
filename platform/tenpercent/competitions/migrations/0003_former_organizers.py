"""Former organizers are now remembered by the dataset, which outlives a deleted draft."""

from typing import Any

from django.db import migrations


def move_to_datasets(apps: Any, schema_editor: Any) -> None:
    for competition in apps.get_model("competitions", "Competition").objects.all():
        competition.dataset.former_organizers.add(*competition.former_organizers.all())


class Migration(migrations.Migration):
    dependencies = [("competitions", "0002_roster_upload"), ("datasets", "0002_overlaps")]

    operations = [migrations.RunPython(move_to_datasets, migrations.RunPython.noop)]
