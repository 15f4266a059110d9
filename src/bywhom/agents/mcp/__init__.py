"""The memory as MCP tools. Each parses, calls the library and words the result."""

import os
from contextlib import nullcontext

from bywhom.agents.mcp.server import server_for
from bywhom.api.connect import memory_at
from bywhom.core.store.actors import running_agent

__all__ = ["serve", "server_for"]


def serve(store: str | os.PathLike[str] | None, agent: str | None) -> None:
    """Over standard input and output, until those close. Whoever calls is an agent, whatever it says of itself."""
    with memory_at(store, agent or running_agent() or "agent", "mcp") as memory:
        server_for(lambda tool, request: nullcontext(memory), named=bool(store or os.environ.get("BYWHOM_STORE"))).run()
