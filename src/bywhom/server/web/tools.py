"""The MCP tools, over streamable HTTP."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette

from bywhom.agents.mcp import server_for
from bywhom.api.http_errors import failure_of
from bywhom.api.memory import Memory
from bywhom.base.errors import BywhomError
from bywhom.server.session_pool import SessionPool


def tools_for(pool: SessionPool) -> tuple[MCPServer, Starlette]:
    @contextmanager
    def lend(tool: str, request: Any) -> Iterator[Memory]:
        """Whoever calls is an agent, even with a person's token."""
        caller, status = replace(request.state.caller, agent=request.state.caller.agent or "agent", admin=False), 500
        try:
            with pool.lend(caller, "mcp") as memory:
                yield memory
            status = 200
        except BywhomError as error:
            status = failure_of(error, {})[0]
            raise
        finally:
            pool.accounts.audit.note(caller, request.state.address, f"mcp.{tool}", status)

    server = server_for(lend, has_files=False)
    # `RequestGuard` has checked the host and the origin.
    checked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    return server, server.streamable_http_app(stateless_http=True, json_response=True, transport_security=checked)
