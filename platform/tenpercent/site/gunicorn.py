"""gunicorn's settings."""

import os

worker_class = "tenpercent.site.web_worker.WebWorker"
workers = int(os.environ.get("TENPERCENT_WEB_WORKERS", "2"))
threads = 32  # that may have a database connection; those that wait for a client come on top
worker_connections = 2000
preload_app = True
graceful_timeout = 5
loglevel = "warning"
control_socket_disable = True
