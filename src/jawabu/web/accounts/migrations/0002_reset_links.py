from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

from jawabu.web.base.migration_fields import primary_key, user_key


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="IssuedSecret",
            fields=[
                primary_key(),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="ResetLink",
            fields=[
                primary_key(),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(default=timezone.now)),
                ("expires", models.DateTimeField()),
                ("created_by", user_key(models.CASCADE, null=True)),
                ("user", models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")),
            ],
        ),
    ]
