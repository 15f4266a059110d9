"""The team server. Each route parses, calls the library and sends its result."""

from bywhom.server.web.serving import serve

__all__ = ["serve"]
