"""gunicorn's settings."""

import os

# With sync workers, a few slow uploads or downloads would block the whole site.
worker_class = "gthread"
workers = int(os.environ.get("TENPERCENT_WEB_WORKERS", "2"))
threads = 32
preload_app = True
graceful_timeout = 5
loglevel = "warning"
control_socket_disable = True
