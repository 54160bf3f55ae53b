from django.urls import include, path, register_converter
from django.urls.converters import StringConverter

from tenpercent.api.root import api


class FileName(StringConverter):
    regex = r"[A-Za-z_]+\.[a-z]+"


register_converter(FileName, "file")

urlpatterns = [
    path("api/v1/", api.urls),
    path("accounts/", include("allauth.urls")),
    path("", include("tenpercent.web.urls")),
]
