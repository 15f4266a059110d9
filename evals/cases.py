"""The model-labelled questions. Run as a module, it lists the labels that their documents do not bear out."""

import re
import sys
import unicodedata
from collections import Counter
from typing import Literal

import msgspec

from evals.corpora import HERE, OTHER_LANGUAGES, folder_of, home_of

# In characters: the longest answer that counts as right.
LONGEST, LONGEST_WITH_PARTS = 700, 1200


class Case(msgspec.Struct, forbid_unknown_fields=True):
    question: str
    kind: Literal["fact", "why", "how", "list", "two", "yesno", "open", "changed", "none"]
    file: str = ""
    """Within the corpus: a file that answers."""
    expect: list[list[str]] = []
    """A right answer holds one phrase from each of these lists."""
    polarity: Literal["yes", "no", ""] = ""
    earlier: list[dict[str, str]] = []
    """The conversation that the question follows."""
    origins: list[str] = []
    """For a set that marks whole pages and not words: those that answer."""

    @property
    def longest(self) -> int:
        return LONGEST_WITH_PARTS if self.kind in ("how", "list", "two") else LONGEST

    def share_held(self, text: str) -> float:
        """How much of what is expected a text holds, from 0 to 1."""
        held = letters(text)
        found = [any(letters(phrase) in held for phrase in phrases) for phrases in self.expect]
        return sum(found) / len(found) if found else 0.0

    def is_right(self, text: str) -> bool:
        """A Yes or a No must be the right one. Without it, the deciding words will do."""
        if opening := re.match(r"(Yes|No)\. ", text):
            return opening[1].lower() == self.polarity
        return len(text) <= self.longest and self.share_held(text) == 1

    def outcome(self, answered: bool, is_right: bool) -> str:
        if self.kind == "none":
            return "unanswerable answered" if answered else "unanswerable refused"
        return "refused" if not answered else "right" if is_right else "wrong"


def rates(outcomes: Counter) -> dict[str, float]:
    answerable = max(1, outcomes["right"] + outcomes["wrong"] + outcomes["refused"])
    unanswerable = max(1, outcomes["unanswerable answered"] + outcomes["unanswerable refused"])
    shares = {"right": answerable, "wrong": answerable, "unanswerable refused": unanswerable}
    return {"questions": outcomes.total(), **{name: round(outcomes[name] / total, 3) for name, total in shares.items()}}


def letters(text: str) -> str:
    """Without case, spacing, marks and links' targets, for comparing phrases."""
    return re.sub(r"\]\([^)\s]*\)|[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def corpus_names() -> list[str]:
    return sorted(path.stem for home in (HERE, OTHER_LANGUAGES) for path in home.glob("questions/*.jsonl"))


def cases_of(corpus: str) -> list[Case]:
    return msgspec.json.Decoder(Case).decode_lines((home_of(corpus) / "questions" / f"{corpus}.jsonl").read_bytes())


def faults(corpus: str) -> list[str]:
    folder, found = folder_of(corpus), []
    paths = (path for path in folder.rglob("*") if path.is_file())
    texts = {path.relative_to(folder).as_posix(): letters(path.read_text(encoding="utf-8")) for path in paths}
    for number, case in enumerate(cases_of(corpus), start=1):
        place = f"{corpus}:{number}"
        if (case.kind == "none") == bool(case.expect) or (case.kind == "yesno") != bool(case.polarity):
            found.append(f"{place}: its expect or polarity does not fit its kind")
        for phrases in case.expect:
            if letters(phrases[0]) not in texts.get(case.file, ""):
                found.append(f"{place}: {phrases[0]!r} is not in {case.file}")
        counts = [sum(text.count(letters(one)) for one in group for text in texts.values()) for group in case.expect]
        if counts and min(counts) > 4:
            found.append(f"{place}: what it expects is in {min(counts)} places")
    return found


if __name__ == "__main__":
    listed = [fault for name in sys.argv[1:] or corpus_names() for fault in faults(name)]
    for name in sys.argv[1:] or corpus_names():
        print(name, dict(Counter(case.kind for case in cases_of(name))))
    sys.exit("\n".join(listed) or None)
