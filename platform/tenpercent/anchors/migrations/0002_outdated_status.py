from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("anchors", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="anchor",
            name="status",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("scored", "Scored"),
                    ("skipped", "Skipped"),
                    ("failed", "Failed"),
                    ("outdated", "Outdated"),
                ],
                default="waiting",
                max_length=10,
            ),
        ),
    ]
