"""Whether a document stands behind its own words, in a language that the rules do not know. The tuned model tells."""

from collections.abc import Sequence

from bywhom.base.records import Section, Verdict
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import chunks
from bywhom.core.check.evidence import Evidence
from bywhom.core.check.verdict import CHECKER, NEEDS_A_MODEL
from bywhom.nlp.models import Models
from bywhom.nlp.models.loader import ENGLISH_ONLY
from bywhom.nlp.units import COLONS
from bywhom.nlp.wording import count_words

# In characters: what the model reads at once, and the top of a document, where it says how it stands.
_PART, _TOP = 400, 800
_MOST_FIELDS, _LONGEST_FIELD = 4, 8


def why_unread(language: str, models: Models) -> str | None:
    """Why no model can judge such text. One that is not tuned would support any copy of the evidence."""
    if models.enabled and not models.can_read(language):
        return ENGLISH_ONLY
    if not (entailer := models.entailer()) or not entailer.is_tuned:
        return NEEDS_A_MODEL
    return None


def scene_of(title: str, text: str, sections: Sequence[Section], at: int) -> str:
    """What stands above a place in a document, as Markdown: the title, the fields and the headings."""
    heading = next((one.heading for one in reversed(sections) if one.start <= at), "")
    return "\n\n".join([f"# {title}", *_fields(text, sections), *([f"## {heading}"] if heading else [])])


def _fields(text: str, sections: Sequence[Section]) -> list[str]:
    """The short lines at the top that have a label or a section to themselves. Any of them may be a status."""
    found = []
    for section in (one for one in sections if one.start < _TOP):
        lines = [words for line in text[section.start : section.end].split("\n") if (words := plain(line))]
        for words in (one for one in lines if count_words(one) <= _LONGEST_FIELD and not one.endswith(COLONS)):
            if any(colon in words for colon in COLONS):
                found.append(words)
            elif len(lines) == 1 and section.heading:
                found.append(f"{section.heading}: {words}")
    return found[:_MOST_FIELDS]


def judge_own_words(words: str, above: str, language: str, models: Models) -> Verdict:
    """With nothing `above`, the words are judged by themselves. A passage is as good as its worst part."""
    if (reason := why_unread(language, models)) or not (entailer := models.entailer()):
        return Verdict("unconfirmed", 0.0, [reason or ""], [], CHECKER)
    parts = (words[start:end] for start, end in chunks(words, _PART))
    pairs = [(_set_out(f"{above}\n\n{part}"), said) for part in parts if (said := _set_out(part))]
    score = min((result.entailed for result in entailer.judge(pairs)), default=0.0)
    checker = f"{CHECKER}, {models.choices['entail'].name}"
    if score < 0.5:
        return Verdict("unconfirmed", round(score, 3), ["the evidence does not say this outright"], [], checker)
    return Verdict("supported", round(score, 3), ["these are the evidence's own words"], [words], checker)


def _set_out(text: str) -> str:
    evidence = Evidence(text, None)
    return evidence.premise(list(range(len(evidence.units))))
