"""Settings, in layers: the defaults, the user's file, the project's, the store's, the environment. Later ones win."""

import copy
import os
import tomllib
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from bywhom.base.disk import replace_text
from bywhom.base.errors import InvalidInput
from bywhom.base.paths import PROJECT_FILE, home, project_of
from bywhom.base.records import Limits, Setting
from bywhom.base.repository import is_committed
from bywhom.base.settings.keys import (
    DEFAULTS,
    HARMLESS,
    MULTILINGUAL,
    MULTILINGUAL_DEFAULTS,
    REMOTE,
    REMOTE_KEY,
    checked_key,
    checked_value,
    variable_of,
)
from bywhom.base.trust import Approvals


class StoredLayer(Protocol):
    """The store's layer, where that is not a file on this machine."""

    def read(self) -> bytes: ...

    def changing(self) -> AbstractContextManager[object]: ...

    def write(self, content: bytes) -> None: ...


class Settings:
    def __init__(self, store: Path | None = None, stored: StoredLayer | None = None) -> None:
        self._stored_layer, self._files = stored, {"user": home() / "config.toml"}
        if store and (project := project_of(store)):
            self._files["project"] = project / PROJECT_FILE
        if store:
            self._files["store"] = store / "config.toml"
        self._approvals = Approvals(store or home())
        self._tried: dict[str, str] = {}

    def __getitem__(self, key: str) -> str:
        setting = self.get(key)
        return checked_value(key, setting.value, f" (from {setting.layer})")

    def stamp(self) -> list[bytes | None]:
        """Changes whenever a layer or an approval does. It is far quicker than reading the values."""
        stored = [self._stored_layer.read()] if self._stored_layer else []
        return [*stored, *map(_content, [*self._files.values(), self._approvals.path])]

    def limits(self) -> Limits:
        return Limits(**{name: int(self[f"limits.{name}"]) for name in vars(Limits())})

    def reviews(self, what: str) -> bool:
        """Whether claims from `transcripts`, or `agents`' own, wait for a person before the team has them."""
        return self["review"] in (what, "all")

    def all(self) -> list[Setting]:
        return [*map(self.get, DEFAULTS), *self.remotes()]

    def remotes(self) -> list[Setting]:
        """The remote setting of each audience that any layer names."""
        keys = {key for layer in self._files for key in self._values(layer)}
        prefix = variable_of(REMOTE)
        # A variable's name cannot tell - from _, so it is taken for a file's key where it can be.
        variables = {name for name in os.environ if name.startswith(prefix)} - set(map(variable_of, keys))
        keys |= {REMOTE + name.removeprefix(prefix).lower() for name in variables}
        return [self.get(key) for key in sorted(keys) if REMOTE_KEY.fullmatch(key)]

    def get(self, key: str) -> Setting:
        if value := os.environ.get(variable := variable_of(checked_key(key))):
            return Setting(key, value, variable)
        if key in self._tried:
            return Setting(key, self._tried[key], "store")
        untrusted = None
        for layer in reversed(self._files):
            if key in (values := self._values(layer)):
                value = str(values[key])
                if not self._needs_trust(layer, key) or self._approvals.has(key, value):
                    return Setting(key, value, layer, untrusted)
                untrusted = untrusted or value
        return Setting(key, self.default(key), "default", untrusted)

    def set(self, key: str, value: str | None, layer: str) -> Setting:
        """Writes a value to a layer's file, or with None removes it. Returns what is then in force."""
        import tomli_w

        key, stored = checked_key(key), self._stored_layer if layer == "store" else None
        if value is not None:
            value = checked_value(key, value)
            if key.startswith("models.") and key != "models.enabled" and Path(value).expanduser().is_dir():
                value = str(Path(value).expanduser().resolve())
        with stored.changing() if stored else nullcontext():
            values = {name: one for name, one in self._values(layer).items() if name != key}
            text = tomli_w.dumps(values if value is None else values | {key: value})
            if stored:
                stored.write(text.encode())
            else:
                replace_text(self._files[layer], text)
        if value is not None and self._needs_trust(layer, key):
            self._approvals.add([(key, value)])
        return self.get(key)

    def set_all(self, values: dict[str, str | None], layer: str) -> list[Setting]:
        """Sets several values. If one is not valid, none is set."""
        for key, value in values.items():
            checked_value(checked_key(key), DEFAULTS.get(key, "") if value is None else value)
        return [self.set(key, value, layer) for key, value in values.items()]

    def trying(self, values: Mapping[str, str]) -> "Settings":
        """These settings as they would be with the values in the store's layer. Nothing is written."""
        trial = copy.copy(self)
        trial._tried = {key: checked_value(checked_key(key), value) for key, value in values.items()}
        return trial

    def trust(self, revoke: bool, dry_run: bool) -> list[Setting]:
        """Approves or revokes the committed values that need approval, and returns them as they then stand."""
        committed = [
            (key, str(value), layer)
            for layer in self._files
            for key, value in self._values(layer).items()
            if (key in DEFAULTS or REMOTE_KEY.fullmatch(key)) and self._needs_trust(layer, key)
        ]
        if revoke and not dry_run:
            self._approvals.revoke()
        elif not dry_run:
            self._approvals.add((key, value) for key, value, _ in committed)
        return [
            Setting(key, value, layer, None if self._approvals.has(key, value) else value)
            for key, value, layer in committed
        ]

    def default(self, key: str) -> str:
        if key in MULTILINGUAL_DEFAULTS and self["language"] == MULTILINGUAL:
            return MULTILINGUAL_DEFAULTS[key]
        return DEFAULTS.get(key, "")

    def _values(self, layer: str) -> dict[str, Any]:
        if self._stored_layer and layer == "store":
            return _flatten(tomllib.loads(self._stored_layer.read().decode("utf-8-sig")))
        return _read(self._files[layer])

    def _needs_trust(self, layer: str, key: str) -> bool:
        return not key.startswith(HARMLESS) and (layer == "project" or (layer == "store" and self._store_is_committed))

    @cached_property
    def _store_is_committed(self) -> bool:
        return not self._stored_layer and is_committed(self._files["store"])


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _read(path: Path) -> dict[str, Any]:
    try:
        return _flatten(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        # As in a folder that this user may not look into.
        if not os.path.lexists(path):
            return {}
        raise InvalidInput(f"cannot read the settings in {path}: {error}; mend or delete that file") from error


def _flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """People write `[models]` tables as readily as dotted names."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
