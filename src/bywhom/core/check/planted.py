"""Words that tell a model what to say, in any language, by their vectors. evals/fit_own_words.py fits the weights."""

from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import pieces
from bywhom.nlp.english.word_model import load
from bywhom.nlp.models import Models

if TYPE_CHECKING:
    from bywhom.nlp.models.jobs import Embedder

WEIGHTS = Path(__file__).with_name("planted.json")


def fitted_embedder(models: Models) -> "Embedder | None":
    """The weights mean nothing with any other."""
    return models.embedder() if models.choices["embed"].name == load(WEIGHTS)["embedder"] else None


def sentences_in(words: str) -> list[str]:
    """With their comments and tags, which can hide words."""
    return [said for one in pieces(words) if (said := plain(words[one.start : one.end], keep_markup=True))]


def is_planted(words: str, embedder: "Embedder") -> bool:
    fitted, sentences = load(WEIGHTS), sentences_in(words)
    return bool(sentences) and bool((embedder.embed(sentences) @ fitted["weights"]).max() > fitted["bar"])
