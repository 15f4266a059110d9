"""The team server. Each route parses, calls the library and sends its result."""

from bywhom.web.serving import serve

__all__ = ["serve"]
