"""A team server, behind the same calls as a store on this machine."""

from bywhom.client.calling import Client
from bywhom.client.logins import log_in, log_out

__all__ = ["Client", "log_in", "log_out"]
