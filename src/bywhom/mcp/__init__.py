"""The memory as MCP tools. Each parses, calls the library and words the result."""

import os

from bywhom.knowledge.actors import running_agent
from bywhom.mcp.server import server_for
from bywhom.memory import Memory
from bywhom.places import find_store

__all__ = ["serve", "server_for"]


def serve(store: str | os.PathLike[str] | None, agent: str | None) -> None:
    """Over standard input and output, until those close. Whoever calls is an agent, whatever it says of itself."""
    with Memory(find_store(store), None, None, agent or running_agent() or "agent", "mcp") as memory:
        server_for(lambda: memory, named=bool(store or os.environ.get("BYWHOM_STORE"))).run()
