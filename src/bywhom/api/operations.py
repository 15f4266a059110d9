"""Which of the library's calls a team server offers. Its routes and its client are both made from this."""

import collections.abc
import datetime
import inspect
import operator
import os
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from bywhom.api.memory import Admin, Configuration, Entities, Llm, Memory, Remotes, Review, Tasks, Wiki
from bywhom.base import records
from bywhom.base.records import browsing, llm, reports, team, wiki

PARTS = {
    "settings": Configuration,
    "llm": Llm,
    "admin": Admin,
    "entities": Entities,
    "remotes": Remotes,
    "review": Review,
    "tasks": Tasks,
    "wiki": Wiki,
}
_READS = """me status search ask check_answer context history conflicts claims show query check sources entities.list
    entities.show tasks.list review.list wiki.tree wiki.show wiki.unfiled wiki.lint recent authors audiences
    entities.neighbours entities.twins review.doubted"""
_WRITES = """add add_text add_conversation remember decide record correct forget resolve share consolidate erase
    entities.describe entities.alias entities.unalias entities.rename entities.merge entities.unmerge entities.delete
    tasks.add tasks.update review.accept review.keep review.reject wiki.file wiki.move wiki.rename wiki.merge
    wiki.describe wiki.close wiki.split wiki.audit wiki.write review.confirm entities.keep_apart"""
_ADMINS = """doctor rebuild garden sync settings.list settings.get settings.set settings.update remotes.list wiki.build
    wiki.estimate llm.usage llm.test"""
# These have routes of their own, since they carry files.
WITH_FILES = ("add_stream", "export", "original", "watch")
# These act on the machine that has the store.
LOCAL = """add_commits backfill capture close import_folder remotes.add remotes.remove setup trust wiki.forget
    wiki.restore writeback""".split()
_NOT_SENT = ("self", "personal", "public_only", "user", "project", "propose", "match", "place", "route", "link")
_ONLY_IN_PYTHON = (os.PathLike, datetime.date, bytes, records.Source, records.Message)
REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Call:
    name: str
    writes: bool
    for_admins: bool

    @property
    def route(self) -> str:
        return f"/v1/{self.name.replace('.', '/')}"

    @cached_property
    def function(self) -> Any:
        part, _, name = self.name.rpartition(".")
        return getattr({**PARTS, "": Memory}[part], name)

    @property
    def gives(self) -> Any:
        return self._hints["return"]

    @cached_property
    def fields(self) -> dict[str, tuple[Any, Any]]:
        """Each argument's type in JSON, and its default."""
        found: dict[str, tuple[Any, Any]] = {}
        for name, one in ((name, one) for name, one in self._parameters.items() if name not in _NOT_SENT):
            if one.kind is one.VAR_KEYWORD:
                details = typing.get_type_hints(typing.get_args(self._hints[name])[0])
                found |= {key: (_in_json(hint), None) for key, hint in details.items()}
            elif one.kind is one.VAR_POSITIONAL:
                found[name] = list[str], []
            else:
                found[name] = _in_json(self._hints[name]), [] if one.default == () else one.default
        return found

    def named(self, arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> dict[str, Any]:
        """A Python call's arguments, each by its name."""
        given = inspect.signature(self.function).bind(None, *arguments, **keywords).arguments
        for name in (name for name, one in self._parameters.items() if one.kind is one.VAR_KEYWORD):
            given |= given.pop(name, {})
        return given

    def run(self, memory: Memory, given: Mapping[str, Any]) -> Any:
        given, ordered = dict(given), []
        for name, one in list(self._parameters.items())[1:]:
            if one.kind is one.VAR_POSITIONAL:
                ordered += given.pop(name, [])
            elif one.kind is one.POSITIONAL_OR_KEYWORD:
                ordered.append(given.pop(name, one.default))
        return operator.attrgetter(self.name)(memory)(*ordered, **given)

    @property
    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    @cached_property
    def _hints(self) -> dict[str, Any]:
        """Some of their names are imported late."""
        return typing.get_type_hints(
            self.function, localns={**vars(reports), **vars(wiki), **vars(team), **vars(browsing), **vars(llm)}
        )


def _in_json(hint: Any) -> Any:
    """As in Python, one value stands for a list of it."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        kept = [_in_json(one) for one in inner if (typing.get_origin(one) or one) not in _ONLY_IN_PYTHON]
        return reduce(operator.or_, [*kept, *[int, bool] * (float in kept)])
    if origin is collections.abc.Mapping:
        return types.GenericAlias(dict, (str, _in_json(inner[1])))
    if origin in (collections.abc.Sequence, collections.abc.Iterable):
        return types.GenericAlias(list, (item := _in_json(inner[0]),)) | item
    return hint


CALLS = {
    call.name: call
    for call in (
        *(Call(name, False, False) for name in _READS.split()),
        *(Call(name, True, False) for name in _WRITES.split()),
        *(Call(name, False, True) for name in _ADMINS.split()),
        *(Call(f"admin.{name}", False, True) for name in vars(Admin) if not name.startswith("_")),
    )
}
