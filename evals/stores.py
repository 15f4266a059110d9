"""A store for each corpus, kept between runs so that its vectors are made once."""

import os
import tempfile
from pathlib import Path

import bywhom
from bywhom.api.memory.reading import finder_for
from bywhom.base.records import Message
from bywhom.core.ask.question import Question, parse
from bywhom.core.search.finder import Finder
from bywhom.core.store.store import Store
from evals.cases import Case
from evals.corpora import HERE, folder_of

_SCRATCH = tempfile.TemporaryDirectory(prefix="bywhom-evals-")
# Neither the user's own settings nor their personal claims may have a say.
os.environ.update(BYWHOM_HOME=f"{_SCRATCH.name}/home", BYWHOM_ACTOR="evals")


def memory_of(corpus: str) -> bywhom.Memory:
    memory = bywhom.open(HERE / ".stores" / corpus, create=True)
    memory.add(folder_of(corpus))
    return memory


def empty_memory() -> bywhom.Memory:
    """Its store is the `.bywhom` of a folder of its own, which is removed when the run ends."""
    return bywhom.open(Path(tempfile.mkdtemp(dir=_SCRATCH.name), ".bywhom"), create=True)


def parts_of(corpus: str) -> tuple[Store, Finder]:
    store = memory_of(corpus)._session.store()
    return store, finder_for([store], [store.state()])


def question_of(case: Case) -> Question:
    return parse(case.question, [Message("", turn["speaker"], turn["text"]) for turn in case.earlier])
