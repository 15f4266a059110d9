"""Settings, in layers: the defaults, the user's file, the store's file, the environment. Later ones win."""

import os
import tomllib
from pathlib import Path
from typing import Any

from bywhom.errors import InvalidInput, writing
from bywhom.places import home
from bywhom.records import Limits, Setting

DEFAULTS = {
    "actor": "",
    **{f"limits.{name}": str(value) for name, value in vars(Limits()).items()},
    "models": "on",
    "models.embed": "sentence-transformers/all-MiniLM-L6-v2",
    "models.rerank": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "models.entail": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "models.read": "deepset/roberta-base-squad2",
}
_SWITCH = dict.fromkeys(("on", "true", "yes", "1"), "on") | dict.fromkeys(("off", "false", "no", "0"), "off")


class Settings:
    def __init__(self, store: Path | None = None) -> None:
        self._files = {"user": home() / "config.toml"} | ({"store": store / "config.toml"} if store else {})

    def __getitem__(self, key: str) -> str:
        setting = self.get(key)
        return _valid(key, setting.value, f" (from {setting.origin})")

    def limits(self) -> Limits:
        return Limits(**{name: int(self[f"limits.{name}"]) for name in vars(Limits())})

    def all(self) -> list[Setting]:
        return [self.get(key) for key in DEFAULTS]

    def get(self, key: str) -> Setting:
        variable = "BYWHOM_" + _known(key).upper().replace(".", "_")
        if value := os.environ.get(variable):
            return Setting(key, value, variable)
        for layer, path in reversed(self._files.items()):
            if key in (values := _read(path)):
                return Setting(key, str(values[key]), layer)
        return Setting(key, DEFAULTS[key], "default")

    def set(self, key: str, value: str | None, layer: str) -> Setting:
        """Writes a value to the `user` or `store` file, or with None removes it. Returns what is then in force."""
        import tomli_w

        path = self._files[layer]
        values = _read(path)
        values.pop(_known(key), None)
        if value is not None:
            values[key] = _valid(key, value)
            if key.startswith("models.") and Path(value).expanduser().is_dir():
                values[key] = str(Path(value).expanduser().resolve())
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}.tmp")
            draft.write_text(tomli_w.dumps(values), encoding="utf-8")
            draft.replace(path)
        return self.get(key)


def _known(key: str) -> str:
    if key not in DEFAULTS:
        raise InvalidInput(f"there is no setting named {key!r}; the settings are {', '.join(DEFAULTS)}")
    return key


def _valid(key: str, value: str, origin: str = "") -> str:
    if key == "models":
        if value.lower() not in _SWITCH:
            raise InvalidInput(f"models must be on or off, not {value!r}{origin}")
        return _SWITCH[value.lower()]
    if key.startswith("limits.") and not (value.isdecimal() and int(value)):
        raise InvalidInput(f"{key} must be a whole number above zero, not {value!r}{origin}")
    return value


def _read(path: Path) -> dict[str, Any]:
    try:
        return _flat(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot read the settings in {path}: {error}; mend or delete that file") from error


def _flat(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """People write `[models]` tables as readily as dotted names."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
