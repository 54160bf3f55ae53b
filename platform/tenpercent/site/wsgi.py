import gc

from django.core.files.storage import storages
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from tenpercent.site.bodies import in_slots
from tenpercent.site.start import use_settings

use_settings()
application = in_slots(get_wsgi_application())
# Import the views and the storage now, once for all of gunicorn's workers, and not in their first requests.
get_resolver().check()
storages["default"]
# All of that lives for good, so no request need wait while the collector goes over it.
gc.freeze()
