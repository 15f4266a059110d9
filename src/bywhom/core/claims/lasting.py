"""Whether a text lays down a rule, settles something or reports a dead end, and if not, what it does."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bywhom.base.records.claims import DEAD_END, DECISION, PREFERENCE
from bywhom.base.text.language import ENGLISH
from bywhom.core.check.own_words import why_unread
from bywhom.nlp.english import cues
from bywhom.nlp.english.word_model import kinds_of
from bywhom.nlp.models import Models

WORD_WEIGHTS = Path(__file__).with_name("lasting_words.json")
BARS = Path(__file__).with_name("lasting.json")
LASTING = {"rule": PREFERENCE, "decision": DECISION, "dead-end": DEAD_END}
_PASSING = {
    "request": "it asks for one thing to be done",
    "question": "it is a question",
    "unsettled": "it is not settled",
    "report": "it describes or reports, and lays down no rule",
    "chat": "it is small talk",
}
_UNREAD = "unread"


class Judged(NamedTuple):
    label: str
    """One of `LASTING`, or what the text is instead."""
    share: float = 0.0
    """The probability that it is lasting."""

    @property
    def kind(self) -> str | None:
        return LASTING.get(self.label)

    @property
    def reason(self) -> str:
        return "no model in use reads its language" if self.label == _UNREAD else _PASSING.get(self.label, "")


def judge_lasting(texts: Sequence[str], models: Models, in_document: bool, language: str = ENGLISH) -> list[Judged]:
    """The weights of words rule out the plain cases quickly, and the model reads the rest. Without it, they decide."""
    if language != ENGLISH:
        return [Judged(_UNREAD)] * len(texts) if why_unread(language, models) else _by_model(texts, models, in_document)
    bars = _bars(BARS, in_document)
    by_words = list(map(_by_words, texts))
    judged = [_judged(shares, bars["words alone"]) for shares in by_words]
    likely = [n for n, shares in enumerate(by_words) if lasting_share(shares) >= bars["worth reading"]]
    for n, result in zip(likely, _by_model([texts[n] for n in likely], models, in_document), strict=False):
        judged[n] = result
    return judged


def lasting_share(shares: dict[str, float]) -> float:
    return sum(shares[label] for label in LASTING)


def _by_model(texts: Sequence[str], models: Models, in_document: bool) -> list[Judged]:
    """Empty if there is no tuned model."""
    if not texts or not (entailer := models.entailer()) or not entailer.is_tuned:
        return []
    bar = _bars(models.own_weights(BARS), in_document)["model"]
    return [_judged(shares, bar) for shares in entailer.kinds(texts)]


def _by_words(text: str) -> dict[str, float]:
    plain = "rule" if cues.PLAIN_RULE.match(text) else "decision" if cues.PLAIN_DECISION.match(text) else None
    plain = None if text.endswith("?") else plain
    shares = kinds_of(text, WORD_WEIGHTS)
    return {label: float(label == plain) for label in shares} if plain else shares


def _judged(shares: dict[str, float], bar: float) -> Judged:
    share = lasting_share(shares)
    return Judged(max(LASTING if share >= bar else _PASSING, key=shares.__getitem__), share)


@cache
def _bars(path: Path, in_document: bool) -> dict[str, float]:
    return dict(json.loads(path.read_bytes())["documents" if in_document else "messages"])
