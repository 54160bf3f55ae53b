"""The client. It loads neither Django nor numba, and pandas only when a table is asked for."""

from tenpercent.client.competition import Competition
from tenpercent.client.connection import Client, ServerError
from tenpercent.client.organizer import Organizer

__all__ = ["Client", "Competition", "Organizer", "ServerError"]
