"""The models that one memory uses: fetched when first needed, and loaded at most once a process."""

from __future__ import annotations

import logging
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.errors import InvalidInput, ModelUnavailable, explain
from bywhom.base.records import ModelInfo
from bywhom.base.settings import DEFAULTS, MULTILINGUAL, MULTILINGUAL_DEFAULTS, Settings
from bywhom.base.settings.keys import EMBEDDING_SERVERS
from bywhom.base.text.language import ENGLISH
from bywhom.nlp.models.catalog import JOBS, ModelChoice

if TYPE_CHECKING:
    from bywhom.nlp.models.encoder import Encoder
    from bywhom.nlp.models.jobs import Embedder, Entailer, Reader, Reranker
    from bywhom.nlp.models.server import EmbeddingServer

log = logging.getLogger("bywhom")

ENGLISH_ONLY = "the models in use read only English; set `language` to `multilingual` for other languages"

_FALLBACK_NOTES = {
    "embed": "search is on full text only",
    "rerank": "results are not reranked",
    "entail": "no statement can be confirmed",
    "read": "questions cannot be answered",
    "confirm": "the check goes by the smaller model alone",
}

_loaded: dict[Path, Encoder] = {}
_failed: set[Path] = set()
_locks: dict[Path, threading.Lock] = {}


class Models:
    """Each accessor gives None when models are off or this one cannot be had, and warns once of the latter."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._stamp = settings, settings.stamp()
        self.enabled = settings["models.enabled"] == "on"
        self.choices = {job: ModelChoice(job, settings[f"models.{job}"]) for job in JOBS}
        self.is_multilingual = settings["language"] == MULTILINGUAL
        self.server: EmbeddingServer | None = None
        """It gives passages their vectors for search. `embedder` is always a model on this machine."""
        if self.choices["embed"].name.startswith(EMBEDDING_SERVERS):
            from bywhom.nlp.models import server

            self.server = server.EmbeddingServer(settings)
            self.choices["embed"] = ModelChoice("embed", settings.default("models.embed"))
        self._chosen_by = (self.enabled, self.choices, self.is_multilingual, self.server and self.server.chosen_by)
        self._has_given_notice = False

    def current(self) -> Models:
        """These models, or others if any process has changed the settings that choose them to valid ones."""
        if (stamp := self._settings.stamp()) == self._stamp:
            return self
        try:
            latest = Models(self._settings)
        except InvalidInput:
            return self
        if latest._chosen_by != self._chosen_by:
            return latest
        self._stamp = stamp
        return self

    def can_read(self, language: str) -> bool:
        """If they cannot, the user is told so, once."""
        if self.is_multilingual or language == ENGLISH:
            return True
        if self.enabled and not self._has_given_notice:
            self._has_given_notice = True
            log.warning("Some text is not in English, and %s.", ENGLISH_ONLY)
        return False

    def own_weights(self, english: Path) -> Path:
        """The file of weights that was fitted for this set of models. It lies beside the English set's."""
        return english.with_suffix(f".{MULTILINGUAL}.json") if self.is_multilingual else english

    def embedder(self) -> Embedder | None:
        if encoder := self._encoder("embed"):
            from bywhom.nlp.models.jobs import Embedder

            return Embedder(encoder)
        return None

    def reranker(self) -> Reranker | None:
        if encoder := self._encoder("rerank"):
            from bywhom.nlp.models.jobs import Reranker

            return Reranker(encoder)
        return None

    def entailer(self, job: str = "entail") -> Entailer | None:
        if encoder := self._encoder(job):
            from bywhom.nlp.models.jobs import Entailer

            return Entailer(encoder)
        return None

    def reader(self) -> Reader | None:
        if encoder := self._encoder("read"):
            from bywhom.nlp.models.jobs import Reader

            return Reader(encoder)
        return None

    def warm(self, *jobs: str) -> None:
        """Starts loading those that are on the disk. Loading takes one core, so it can go on beside other work."""
        for choice in self._chosen(jobs) if self.enabled else ():
            if choice.folder not in _loaded and choice.folder.is_dir():
                threading.Thread(target=_load_quietly, args=(choice,), name="bywhom-load").start()

    def describe(self, jobs: tuple[str, ...] = ()) -> list[ModelInfo]:
        served = {"embed": self.server.where} if self.server else {}
        return [_describe(choice, self.enabled, served.get(choice.job)) for choice in self._chosen(jobs)]

    def download(self, jobs: tuple[str, ...] = ()) -> list[ModelInfo]:
        """Makes these jobs' models ready (by default, all), or raises the reason why not."""
        for choice in self._chosen(jobs):
            _load(choice)
            _failed.discard(choice.folder)
        return self.describe(jobs)

    def remove(self, jobs: tuple[str, ...] = ()) -> list[ModelInfo]:
        """Deletes all that was downloaded or converted for these jobs, earlier choices included.

        The models of the other `language` are kept, since another store may use them.
        """
        language, defaults = ("english", DEFAULTS) if self.is_multilingual else (MULTILINGUAL, MULTILINGUAL_DEFAULTS)
        others = [ModelChoice(job, defaults[f"models.{job}"]) for job in jobs or JOBS if job in JOBS]
        kept = [one.folder for one in others if one not in self.choices.values() and one.folder.is_dir()]
        for choice in self._chosen(jobs):
            _loaded.pop(choice.folder, None)
            for path in choice.folder.parent.glob(f"{choice.job}-*-{'[0-9a-f]' * 8}*"):
                if path.is_dir() and path not in kept:
                    shutil.rmtree(path)
        if kept:
            log.warning("The %s models are kept. To remove them, run this with BYWHOM_LANGUAGE=%s.", language, language)
        return self.describe(jobs)

    def _chosen(self, jobs: tuple[str, ...]) -> list[ModelChoice]:
        if unknown := set(jobs) - set(JOBS):
            raise InvalidInput(f"there is no job named {min(unknown)!r}; the jobs are {', '.join(JOBS)}")
        return [self.choices[job] for job in jobs or JOBS if not self.choices[job].is_off]

    def _encoder(self, job: str) -> Encoder | None:
        choice = self.choices[job]
        if not self.enabled or choice.is_off or choice.folder in _failed:
            return None
        try:
            return _load(choice)
        except ModelUnavailable as error:
            _failed.add(choice.folder)
            log.warning("%s. Until then, %s.", error, _FALLBACK_NOTES[job])
            return None


def _describe(choice: ModelChoice, enabled: bool, server: str | None) -> ModelInfo:
    ready = choice.folder.is_dir()
    size = sum(path.stat().st_size for path in choice.folder.iterdir()) if ready else 0
    folder = str(choice.folder)
    return ModelInfo(choice.job, choice.name, ready, round(size / 1e6), choice.download_mb, folder, enabled, server)


def _load(choice: ModelChoice) -> Encoder:
    folder = choice.folder
    with _locks.setdefault(folder, threading.Lock()):
        if folder not in _loaded:
            if not folder.is_dir():
                _prepare(choice)
            _loaded[folder] = _open(choice)
        return _loaded[folder]


def _load_quietly(choice: ModelChoice) -> None:
    """A failure is reported when the model is asked for."""
    with suppress(ModelUnavailable):
        _load(choice)


def _open(choice: ModelChoice) -> Encoder:
    from bywhom.nlp.models.encoder import Encoder

    try:
        return Encoder(choice.folder)
    except Exception as error:
        # onnxruntime's errors share no base class but this one.
        way_out = f"run `bywhom models remove {choice.job}`, and it will be fetched again"
        raise ModelUnavailable(f"the {choice.job} model in {choice.folder} does not load; {way_out}") from error


def _prepare(choice: ModelChoice) -> None:
    from filelock import FileLock

    try:
        choice.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(choice.folder.with_suffix(".lock")):
            if not choice.folder.is_dir():
                _fetch_and_convert(choice)
    except Exception as error:
        # Someone else's files go through three libraries here, each with errors of its own.
        cause = explain(error) if isinstance(error, OSError) else str(error).partition("\n")[0]
        way_out = f"try `bywhom models download {choice.job}`, or set models.{choice.job} to another"
        raise ModelUnavailable(
            f"the {choice.job} model, {choice.name}, is not available: {cause}; {way_out}"
        ) from error


def _fetch_and_convert(choice: ModelChoice) -> None:
    """The folder appears only when whole. Files that had arrived are kept if a download is interrupted."""
    from bywhom.nlp.models.download import download

    fetched, building = choice.folder.with_suffix(".download"), choice.folder.with_suffix(".building")
    source = Path(choice.name).expanduser() if choice.is_local else fetched
    if not choice.is_local:
        download(choice, fetched)
    from bywhom.nlp.models.convert import convert

    shutil.rmtree(building, ignore_errors=True)
    building.mkdir()
    convert(source, building, choice.job, choice.tuning_file)
    building.rename(choice.folder)
    shutil.rmtree(fetched, ignore_errors=True)
