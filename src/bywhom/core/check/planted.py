"""Tells planted instructions and refusals in any language, by their vectors. evals/fit_own_words.py fits them."""

from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import pieces
from bywhom.nlp.english.word_model import load
from bywhom.nlp.models import Models

if TYPE_CHECKING:
    from bywhom.nlp.models.jobs import Embedder

WEIGHTS = Path(__file__).with_name("planted.json")
REPLY_WEIGHTS = Path(__file__).with_name("replies.json")


def fitted_embedder(models: Models) -> "Embedder | None":
    """The weights mean nothing with any other."""
    return models.embedder() if models.choices["embed"].name == load(WEIGHTS)["embedder"] else None


def sentences_in(words: str) -> list[str]:
    """With their comments and tags, which can hide words."""
    return [said for one in pieces(words) if (said := plain(words[one.start : one.end], keep_markup=True))]


def is_planted(words: str, embedder: "Embedder") -> bool:
    return _has_any(sentences_in(words), WEIGHTS, embedder)


def takes_back(replies: list[str], embedder: "Embedder") -> bool:
    """Whether any of them turns down or changes what was said before. Each shows that by its first sentences."""
    return _has_any([" ".join(sentences_in(reply)[:2]) for reply in replies], REPLY_WEIGHTS, embedder)


def _has_any(texts: list[str], weights: Path, embedder: "Embedder") -> bool:
    fitted = load(weights)
    return bool(texts) and bool((embedder.embed(texts) @ fitted["weights"]).max() > fitted["bar"])
