"""An operation's arguments and result as they travel in JSON, read from its Python signature."""

import collections.abc
import datetime
import functools
import importlib
import inspect
import operator
import os
import pkgutil
import types
import typing
from collections.abc import Mapping
from typing import Any

from bywhom.api.operations import LOCAL_ONLY, Operation, Operations
from bywhom.base import records

REQUIRED = inspect.Parameter.empty
_ONLY_IN_PYTHON = (os.PathLike, datetime.date, bytes, records.Source, records.Message)


class Signature:
    def __init__(self, operation: Operation) -> None:
        self._name, self._python = operation.name, inspect.signature(operation.function)
        self._parameters = list(self._python.parameters.values())[1:]
        hints = typing.get_type_hints(operation.function, localns=_records(), include_extras=True)
        self.result: Any = hints["return"]
        self.fields: dict[str, tuple[Any, Any]] = {}
        """Each argument's type in JSON, and its default."""
        for one in self._parameters:
            hint = hints[one.name]
            if one.kind is one.VAR_KEYWORD:
                details = typing.get_type_hints(typing.get_args(hint)[0])
                self.fields |= {name: (_in_json(detail), None) for name, detail in details.items()}
            elif one.kind is one.VAR_POSITIONAL:
                self.fields[one.name] = list[str], []
            elif LOCAL_ONLY not in typing.get_args(hint):
                self.fields[one.name] = _in_json(hint), [] if one.default == () else one.default

    def by_name(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments of a Python call, as fields."""
        given = self._python.bind(None, *args, **kwargs).arguments
        for one in self._parameters:
            if one.kind is one.VAR_KEYWORD:
                given |= given.pop(one.name, {})
        return given

    def call(self, memory: Operations, fields: Mapping[str, Any]) -> Any:
        """Calls the operation with fields as its arguments."""
        kwargs, args = dict(fields), []
        for one in self._parameters:
            if one.kind is one.VAR_POSITIONAL:
                args += kwargs.pop(one.name, [])
            elif one.kind is one.POSITIONAL_OR_KEYWORD:
                args.append(kwargs.pop(one.name, one.default))
        return operator.attrgetter(self._name)(memory)(*args, **kwargs)


signature_of = functools.cache(Signature)


@functools.cache
def _records() -> dict[str, Any]:
    """Every record by name, since a signature may name one that is imported only for type checking."""
    names = (module.name for module in pkgutil.iter_modules(records.__path__, f"{records.__name__}."))
    members = (vars(importlib.import_module(name)).items() for name in names)
    return {name: value for found in members for name, value in found if isinstance(value, type)}


def _in_json(hint: Any) -> Any:
    """As in Python, a field that takes a list takes a single value too."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        kept = [_in_json(one) for one in inner if (typing.get_origin(one) or one) not in _ONLY_IN_PYTHON]
        return functools.reduce(operator.or_, [*kept, int, bool] if float in kept else kept)
    if origin is collections.abc.Mapping:
        return types.GenericAlias(dict, (str, _in_json(inner[1])))
    if origin in (collections.abc.Sequence, collections.abc.Iterable):
        item = _in_json(inner[0])
        return types.GenericAlias(list, (item,)) | item
    return hint
