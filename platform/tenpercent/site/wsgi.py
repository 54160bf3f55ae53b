from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from tenpercent.site.start import use_settings

use_settings()
application = get_wsgi_application()
# Import the views now, once for all of gunicorn's workers, and not during each one's first request.
get_resolver().check()
