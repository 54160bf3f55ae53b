from django.urls import include, path

from tenpercent.api.root import api

urlpatterns = [
    path("api/v1/", api.urls),
    path("accounts/", include("allauth.urls")),
    path("", include("tenpercent.web.urls")),
]
