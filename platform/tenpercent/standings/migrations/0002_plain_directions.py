from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("standings", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="inspection",
            name="plain_directions",
            field=models.BinaryField(default=b"", help_text="Worked out from the split, only once."),
        ),
    ]
