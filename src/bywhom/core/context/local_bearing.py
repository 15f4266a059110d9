"""How surely a claim bears on a prompt that is not in English, by their stems alone. evals/fit_prompts.py fits it."""

import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from bywhom.base.text.scripts import is_unspaced
from bywhom.base.text.stemming import stems_in
from bywhom.core.context.bearing import at_both_ends
from bywhom.storage.ledger.bodies import ClaimBody

WEIGHTS = Path(__file__).with_name("local_bearing.json")


class LocalPrompt:
    """Like `Prompt`, but with no topic: the words' vectors are English ones."""

    topic, weights = b"", WEIGHTS

    def __init__(self, text: str, language: str, count: Callable[[str], int]) -> None:
        self._language = language
        self.counts = {word: count(word) for word in at_both_ends(self._stems(text))}

    def signals(self, claims: Sequence[ClaimBody]) -> list[dict[str, float]]:
        return list(map(self._shared_words, claims))

    def _shared_words(self, claim: ClaimBody) -> dict[str, float]:
        named = [*(name for _, name in claim.names), *(change.value or "" for change in claim.changes)]
        stated = set(self._stems(" ".join([claim.statement, *named])))
        beside = set(self._stems(" ".join([claim.reason or "", *claim.paths]))) - stated
        shared = len(stated & self.counts.keys())
        return {
            "stated": math.log1p(self._telling(stated)),
            "in the reason": math.log1p(self._telling(beside)),
            "share of the claim": shared / max(1, len(stated)),
            "share of the prompt": shared / max(1, len(self.counts)),
        }

    def _telling(self, stems: set[str]) -> float:
        """A word says less, the more claims have it."""
        return sum(max(count, 1) ** -0.5 for word, count in self.counts.items() if word in stems)

    def _stems(self, text: str) -> list[str]:
        """In Chinese and Japanese, pairs of characters stand for words. Those with hiragana are mostly grammar."""
        found = stems_in(text, self._language)
        return [one for one in found if not is_unspaced(one[0]) or (len(one) > 1 and not re.search("[ぁ-ゖ]", one))]
