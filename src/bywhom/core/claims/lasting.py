"""Whether a text lays down a rule, settles something or reports a dead end, and if not, what it does."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from bywhom.base.records.claims import DEAD_END, DECISION, PREFERENCE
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


class Judged(NamedTuple):
    label: str
    """One of `LASTING`, or what the text is instead."""

    @property
    def kind(self) -> str | None:
        return LASTING.get(self.label)

    @property
    def reason(self) -> str:
        return _PASSING.get(self.label, "")


def judge_lasting(texts: Sequence[str], models: Models, in_document: bool) -> list[Judged]:
    """The weights of words rule out the plain cases quickly, and the model reads the rest. Without it, they decide."""
    bars = _bars()["documents" if in_document else "messages"]
    by_words = list(map(_by_words, texts))
    judged = [_judged(shares, bars["words alone"]) for shares in by_words]
    likely = [n for n, shares in enumerate(by_words) if lasting_share(shares) >= bars["worth reading"]]
    if likely and (entailer := models.entailer()) and entailer.is_tuned:
        for n, shares in zip(likely, entailer.kinds([texts[n] for n in likely]), strict=True):
            judged[n] = _judged(shares, bars["model"])
    return judged


def lasting_share(shares: dict[str, float]) -> float:
    return sum(shares[label] for label in LASTING)


def _by_words(text: str) -> dict[str, float]:
    plain = "rule" if cues.PLAIN_RULE.match(text) else "decision" if cues.PLAIN_DECISION.match(text) else None
    plain = None if text.endswith("?") else plain
    shares = kinds_of(text, WORD_WEIGHTS)
    return {label: float(label == plain) for label in shares} if plain else shares


def _judged(shares: dict[str, float], bar: float) -> Judged:
    return Judged(max(LASTING if lasting_share(shares) >= bar else _PASSING, key=shares.__getitem__))


@cache
def _bars() -> dict[str, Any]:
    return dict(json.loads(BARS.read_bytes()))
