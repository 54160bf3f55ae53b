from django.db import models


class Letter(models.Model):
    """An e-mail that waits to be sent. It is deleted once it has been."""

    address = models.EmailField()
    subject = models.CharField(max_length=300)
    body = models.TextField()

    def __str__(self) -> str:
        return self.subject
