"""Sends operations to a server. What needs the user's files is done here, and the result is sent."""

import dataclasses
import functools
import os
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from bywhom.api.client.connection import Connection
from bywhom.api.client.transfers import Transfers
from bywhom.api.operations import ONLY_LOCAL, OPERATIONS, Access, Operation, Operations
from bywhom.api.signatures import signature_of
from bywhom.base.arguments import as_list
from bywhom.base.errors import Hint, InvalidInput, RemoteError
from bywhom.base.paths import work_tree
from bywhom.base.records import TEAM, AddReport, Claim, Progress, Source
from bywhom.base.settings import Settings
from bywhom.core.state.paths import project_path


class RemoteSession:
    def __init__(self, connection: Connection, progress: Progress) -> None:
        self._connection, self.tree = connection, work_tree(Path.cwd()) or Path.cwd()
        self._transfers = Transfers(connection, self._call, progress)

    def invoke(self, operation: Operation, group: Operations, /, *args: Any, **kwargs: Any) -> Any:
        if operation.access is Access.LOCAL:
            raise InvalidInput(ONLY_LOCAL)
        # `add` has a route, but only for URLs.
        if not operation.has_route or operation.name == "add":
            return getattr(self._transfers, operation.name)(*args, **kwargs)
        signature = signature_of(operation)
        given = signature.by_name(args, kwargs)
        for key in given.keys() - signature.fields.keys():
            if given.pop(key):
                raise InvalidInput(f"{key}: that is not for a team server")
        return self._call(operation.name, **self._portable(given))

    def _call(self, name: str, /, **given: Any) -> Any:
        operation, headers = OPERATIONS[name], {"Content-Type": "application/json"}
        try:
            content = msgspec.json.encode(_plain(given))
        except (TypeError, UnicodeError) as error:
            raise InvalidInput(f"the arguments of {name} cannot be sent: {error}") from error
        sent = self._connection.json("POST", operation.route, content=content, headers=headers)
        try:
            return _result(signature_of(operation).result, sent)
        except msgspec.ValidationError as error:
            raise RemoteError(f"the server's answer cannot be read ({error}); use the version that it does") from error

    def _portable(self, given: dict[str, Any], dry_run: bool = False) -> dict[str, Any]:
        """Replaces each path with what the server could not find for itself."""
        tree, dry_run = self.tree, dry_run or bool(given.get("dry_run"))
        each = functools.partial(_each, given)
        if isinstance(given.get("items"), list | tuple):
            given["items"] = [self._portable(dict(i), dry_run) if isinstance(i, Mapping) else i for i in given["items"]]
        for key in ("paths", "path"):
            each(key, lambda path: project_path(tree, path))
        if given.get("code"):
            from bywhom.core.claims.code import lines_at

            each("code", lambda place: lines_at(place, tree)._asdict())
        if isinstance(evidence := given.get("evidence"), bytes | os.PathLike):
            from bywhom.core.ingest.texts import evidence_text

            given["evidence"] = evidence_text(evidence, Settings().limits())
        if isinstance(source := given.get("source"), str | os.PathLike) and os.path.lexists(source):
            given["source"] = self._cited(source, given.get("audience") or self._audience_changed(given), dry_run)
        return given

    def _audience_changed(self, given: Mapping[str, Any]) -> str | None:
        """The audience of a restricted claim or conflict that the call changes."""
        shown = [self._call("show", id=id) for id in filter(None, [given.get("id"), *as_list(given.get("supersedes"))])]
        claims = (claim for one in shown for claim in getattr(one, "claims", [one]))
        return min({getattr(claim, "audience", TEAM) for claim in claims} - {TEAM}, default=None)

    def _cited(self, file: str | os.PathLike[str], audience: str | None, dry_run: bool) -> str:
        """A file that the server has keeps its audience, so that citing it gives it no more readers."""
        origin = self._transfers.origin(Path(file))
        held = [one for one in self._call("sources", origin=origin) if one.origin == origin]
        chosen = next((one for name in (audience, TEAM) for one in held if one.audience == name), None)
        chosen = chosen or next(iter(held), None)
        if dry_run and not chosen:
            raise InvalidInput("source: a dry run uploads nothing", Hint("add", "{} first", os.fspath(file)))
        report = AddReport() if dry_run else self._transfers.add(file, audience=chosen.audience if chosen else audience)
        if len(found := report.changed or ([chosen] if chosen else [])) != 1:
            raise InvalidInput(f"source: {os.fspath(file)} does not hold exactly one new source; cite one by its id")
        return str(found[0].id)


def _each(given: dict[str, Any], key: str, change: Callable[[str], object]) -> None:
    def changed(one: object) -> object:
        return change(os.fspath(one)) if isinstance(one, str | os.PathLike) else one

    if value := given.get(key):
        given[key] = list(map(changed, value)) if isinstance(value, list | tuple) else changed(value)


def _plain(value: Any) -> Any:
    """A record that is given for its id, and an iterator, as JSON can have them."""
    if isinstance(value, Mapping):
        return {key: _plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple | set | Iterator):
        return list(map(_plain, value))
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    return value.id if isinstance(value, Source | Claim) else value


def _result(expected: Any, sent: Any) -> Any:
    """If several kinds of record are possible, the result is the kind that shares the most fields with it."""
    kinds = typing.get_args(expected) if isinstance(expected, types.UnionType) and sent else ()
    fitting = {kind: sent.keys() & kind.__dataclass_fields__ for kind in kinds if dataclasses.is_dataclass(kind)}
    return msgspec.convert(sent, max(fitting, key=lambda kind: len(fitting[kind]), default=expected))
