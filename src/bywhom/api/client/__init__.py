"""A team server, behind the same calls as a store on this machine."""

from bywhom.api.client.logins import log_in, log_out
from bywhom.api.client.remote import Client

__all__ = ["Client", "log_in", "log_out"]
