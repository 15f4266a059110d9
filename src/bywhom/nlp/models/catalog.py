"""The jobs, the default model of each, and where converted models are kept."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

from bywhom.base.settings import DEFAULTS, MULTILINGUAL_DEFAULTS

JOBS = ("embed", "rerank", "entail", "read", "confirm")
ENTAILING = ("entail", "confirm")

# Raised when a converted folder's layout or arithmetic changes, so that old ones are not loaded.
CONVERSION = 1

# The thresholds and weights in core/ were fitted on these revisions. Sizes are of the download, in MB.
_PINNED = {
    DEFAULTS["models.embed"]: ("1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 92),
    DEFAULTS["models.rerank"]: ("233902d25c440f23af6f7d6e94d2946bac0bee0a", 92),
    DEFAULTS["models.entail"]: ("6f5cf0a2b59cabb106aca4c287eed12e357e90eb", 378),
    DEFAULTS["models.read"]: ("12b287c9df677e28b07f0a023850dba68c997dbf", 328),
    DEFAULTS["models.confirm"]: ("b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7", 879),
    MULTILINGUAL_DEFAULTS["models.embed"]: ("e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 480),
    MULTILINGUAL_DEFAULTS["models.rerank"]: ("1427fd652930e4ba29e8149678df786c240d8825", 488),
    MULTILINGUAL_DEFAULTS["models.entail"]: ("8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c", 574),
}


def cache_folder() -> Path:
    return Path(os.environ.get("BYWHOM_MODEL_DIR") or platformdirs.user_cache_path("bywhom") / "models")


@dataclass(frozen=True)
class ModelChoice:
    """A model chosen for a job: a Hugging Face repository's name, or a local folder."""

    job: str
    name: str

    @property
    def is_off(self) -> bool:
        return self.name == "off"

    @property
    def is_local(self) -> bool:
        return self.name.startswith((".", "~")) or Path(self.name).is_absolute()

    @property
    def revision(self) -> str | None:
        return _PINNED[self.name][0] if self.name in _PINNED else None

    @property
    def download_mb(self) -> int | None:
        return _PINNED[self.name][1] if self.name in _PINNED else None

    @property
    def tuning_file(self) -> Path:
        """Where the difference is that fine-tuning made to this model, if it was tuned. evals/tune.py writes it."""
        return Path(__file__).with_name("tunings") / f"{self.job}-{self.revision}.safetensors"

    @property
    def key(self) -> str:
        """Names this model's arithmetic: when it changes, so do the converted folder and the cached vectors."""
        stamp = [self.name, self.revision, CONVERSION, self._files() if self.is_local else None]
        if self.tuning_file.is_file():
            stamp.append(_digest(self.tuning_file))
        label = re.sub(r"[^a-z0-9]+", "-", Path(self.name).name.lower())[:40]
        return f"{self.job}-{label}-{hashlib.sha256(repr(stamp).encode()).hexdigest()[:8]}"

    @property
    def folder(self) -> Path:
        return cache_folder() / self.key

    def _files(self) -> list[tuple[str, int, int]]:
        root = Path(self.name).expanduser()
        weights = sorted([*root.glob("*.safetensors"), *root.glob("*.onnx"), *root.glob("onnx/*.onnx")])
        return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in weights]


@cache
def _digest(path: Path) -> str:
    """The end of the file is enough to tell two tunings apart, and every command works this out."""
    with path.open("rb") as file:
        file.seek(-4096, os.SEEK_END)
        return hashlib.sha256(file.read()).hexdigest()
