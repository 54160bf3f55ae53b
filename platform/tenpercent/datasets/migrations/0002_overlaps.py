from django.conf import settings
from django.db import migrations, models

import tenpercent.files


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="former_organizers",
            field=models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="dataset",
            name="is_compared",
            field=models.BooleanField(default=False, help_text="With the datasets that were there before."),
        ),
        migrations.AddField(
            model_name="dataset",
            name="overlaps",
            field=models.ManyToManyField(
                help_text="The datasets that share ratings with it.", to="datasets.dataset"
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="sample_key",
            field=tenpercent.files.KeyField(
                blank=True, help_text="A sample of its ratings, to compare.", max_length=100
            ),
        ),
    ]
