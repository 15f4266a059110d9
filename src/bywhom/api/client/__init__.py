"""The client of a team server."""

from bywhom.api.client.logins import log_in, log_out
from bywhom.api.client.remote import RemoteMemory

__all__ = ["RemoteMemory", "log_in", "log_out"]
