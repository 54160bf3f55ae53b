from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("competitions", "0003_former_organizers")]

    operations = [migrations.RemoveField(model_name="competition", name="former_organizers")]
