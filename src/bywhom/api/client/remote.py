"""Makes each of the library's calls over HTTP. What needs the user's files is done here, and the result sent."""

import dataclasses
import functools
import os
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import msgspec

from bywhom.api.client.connection import Connection
from bywhom.api.client.logins import token_for
from bywhom.api.client.transfers import Transfers
from bywhom.api.memory import LocalModels
from bywhom.api.operations import CALLS, LOCAL, PARTS, WITH_FILES, Call
from bywhom.base.arguments import as_list
from bywhom.base.errors import InvalidInput, RemoteError
from bywhom.base.paths import STORE_NAME, work_tree
from bywhom.base.records import TEAM, AddReport, Claim, Progress, Source, StoreStatus, no_progress
from bywhom.base.settings import Settings
from bywhom.core.state.paths import project_path
from bywhom.nlp.models import Models

_PATHS = ("paths", "path")


class Client:
    def __init__(self, url: str, token: str | None, agent: str | None, progress: Progress | None) -> None:
        self._connection, self._tree = Connection(url, token or token_for(url), agent), work_tree(Path.cwd())
        self._sending = Transfers(self._connection, self._call, progress or no_progress)
        self.path, self.models = (self._tree or Path.cwd()) / STORE_NAME, LocalModels(Models(Settings()))
        """`path` is where this project's own store would be."""

    def __getattr__(self, name: str) -> Any:
        if name in PARTS:
            names = (one for one in (*CALLS, *LOCAL) if one.startswith(f"{name}."))
            return types.SimpleNamespace(**{one.partition(".")[2]: self._method(one) for one in names})
        if name in ("add", *WITH_FILES):
            return getattr(self._sending, name)
        if name in CALLS or name in LOCAL:
            return self._method(name)
        raise AttributeError(name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def status(self) -> StoreStatus:
        return dataclasses.replace(typing.cast(StoreStatus, self._call("status")), store=self._connection.url)

    def _method(self, name: str) -> Callable[..., Any]:
        def method(*arguments: Any, **keywords: Any) -> Any:
            if name in LOCAL:
                raise InvalidInput("this works only on a store on this machine, not on a server")
            given = CALLS[name].named(arguments, keywords)
            for key in [key for key in given if key not in CALLS[name].fields]:
                if given.pop(key):
                    raise InvalidInput(f"{key}: that is not for a team server")
            return self._call(name, **self._portable(given))

        return method

    def _call(self, name: str, /, **given: Any) -> Any:
        call = CALLS[name]
        try:
            content = msgspec.json.encode(_plain(given))
        except (TypeError, UnicodeError) as error:
            raise InvalidInput(f"the arguments of {name} cannot be sent: {error}") from error
        sent = self._connection.json("POST", call.route, content=content, headers={"Content-Type": "application/json"})
        try:
            return _result(call, sent)
        except msgspec.ValidationError as error:
            raise RemoteError(f"the server's answer cannot be read ({error}); use the version that it does") from error

    def _portable(self, given: dict[str, Any], dry_run: bool = False) -> dict[str, Any]:
        """With what the server could not find for itself in place of each path."""
        tree, dry_run = self._tree or Path.cwd(), dry_run or bool(given.get("dry_run"))
        each = functools.partial(_each, given)
        if isinstance(given.get("items"), list | tuple):
            given["items"] = [self._portable(dict(i), dry_run) if isinstance(i, Mapping) else i for i in given["items"]]
        for key in _PATHS:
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
        """That of a restricted claim or conflict that the call changes."""
        shown = [self._call("show", id=id) for id in filter(None, [given.get("id"), *as_list(given.get("supersedes"))])]
        claims = (claim for one in shown for claim in getattr(one, "claims", [one]))
        return min({getattr(claim, "audience", TEAM) for claim in claims} - {TEAM}, default=None)

    def _cited(self, file: str | os.PathLike[str], audience: str | None, dry_run: bool) -> str:
        """A file that the server has keeps its audience, so that citing it gives it no more readers."""
        origin = self._sending.origin(Path(file))
        held = [one for one in self._call("sources", origin=origin) if one.origin == origin]
        chosen = next((one for name in (audience, TEAM) for one in held if one.audience == name), None)
        chosen = chosen or next(iter(held), None)
        if dry_run and not chosen:
            raise InvalidInput(f"source: a dry run uploads nothing; `bywhom add {os.fspath(file)}` first")
        report = AddReport() if dry_run else self._sending.add(file, audience=chosen.audience if chosen else audience)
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


def _result(call: Call, sent: Any) -> Any:
    """Of several kinds of record, it is the one whose fields it has the most of."""
    kinds = typing.get_args(call.gives) if isinstance(call.gives, types.UnionType) and sent else ()
    fitting = {kind: sent.keys() & kind.__dataclass_fields__ for kind in kinds if dataclasses.is_dataclass(kind)}
    return msgspec.convert(sent, max(fitting, key=lambda kind: len(fitting[kind]), default=call.gives))
