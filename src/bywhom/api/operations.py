"""The one definition of an operation. `Memory`, the HTTP routes and `RemoteMemory` are all made from it."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from bywhom.base.errors import NotAllowed

if TYPE_CHECKING:
    from bywhom.api.memory.session import Session
    from bywhom.base.records.team import Caller

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Group = TypeVar("_Group", bound="Operations")

LOCAL_ONLY = "local only"
LocalOnly = Annotated[_T, LOCAL_ONLY]
"""Marks an argument that a team server does not take."""
ONLY_LOCAL = "this works only on a store on this machine, not on a server"

OPERATIONS: dict[str, Operation] = {}
"""Every operation, by name. Importing `bywhom.api.memory` fills it."""
PARTS: dict[str, type[Operations]] = {}
"""The groups that are attributes of `Memory`, such as `memory.wiki`, by name."""


class Access(enum.Enum):
    """Who may call an operation on a team server. The owner of a local store may call them all."""

    READ = enum.auto()
    """Any caller."""
    WRITE = enum.auto()
    """Any caller. The audit trail notes the ids of the records in the result."""
    ADMIN = enum.auto()
    """An admin, and never an agent."""
    LOCAL = enum.auto()
    """Nobody, because it acts on the machine that has the store."""


@dataclass(eq=False)
class Operation:
    name: str
    """As it follows `memory.`, such as `search` or `wiki.tree`."""
    function: Callable[..., Any]
    access: Access
    has_route: bool
    guarded: bool

    @property
    def route(self) -> str:
        return f"/v1/{self.name.replace('.', '/')}"

    def require_access(self, caller: Caller) -> None:
        if self.access is Access.LOCAL:
            raise NotAllowed(ONLY_LOCAL)
        if self.access is Access.ADMIN and not caller.admin:
            raise NotAllowed("an agent cannot administer" if caller.agent else "only an admin may do this; ask one")


class Invoker(Protocol):
    """Carries out operations: a `Session` runs them here, and a `RemoteSession` sends them to a server."""

    def invoke(self, operation: Operation, group: Operations, /, *args: Any, **kwargs: Any) -> Any: ...


class Operations:
    """A group of operations. `Memory` inherits a group, unless the group names the `part` that it is."""

    def __init_subclass__(cls, part: str = "") -> None:
        if part:
            PARTS[part] = cls
        for name, member in vars(cls).items():
            if defined := getattr(member, "operation", None):
                defined.name = f"{part}.{name}" if part else name
                OPERATIONS[defined.name] = defined

    def __init__(self, invoker: Invoker) -> None:
        self._invoker = invoker

    @property
    def _session(self) -> Session:
        """For the body of an operation, which runs only where the store is."""
        return cast("Session", self._invoker)


def operation(
    access: Access, *, has_route: bool = True, guarded: bool = True
) -> Callable[[Callable[Concatenate[_Group, _P], _T]], Callable[Concatenate[_Group, _P], _T]]:
    """Makes a method an operation. Its signature and docstring describe the HTTP route too.

    An operation that carries files sets `has_route=False`; server/web/files.py and api/client/transfers.py move them.
    An operation runs within `Session.guarded`, unless it is slow and needs no store, or reads an argument that cannot
    be read twice.
    """

    def define(function: Callable[Concatenate[_Group, _P], _T]) -> Callable[Concatenate[_Group, _P], _T]:
        defined = Operation(function.__name__, function, access, has_route and access is not Access.LOCAL, guarded)

        @functools.wraps(function)
        def method(group: _Group, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
            return cast(_T, group._invoker.invoke(defined, group, *args, **kwargs))

        vars(method)["operation"] = defined
        return method

    return define
