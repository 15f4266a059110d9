"""Whether a source stands behind its own words, in a language that the rules do not know. Two models tell."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.records import ASSISTANT, TOOL, Message, Section, Verdict
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import chunks
from bywhom.core.check.estimate import score_of
from bywhom.core.check.evidence import Evidence
from bywhom.core.check.planted import fitted_embedder, is_planted, takes_back
from bywhom.core.check.verdict import CHECKER, NEEDS_A_MODEL
from bywhom.nlp.english.cues import PLANTED
from bywhom.nlp.english.word_model import load
from bywhom.nlp.models import Models
from bywhom.nlp.models.loader import ENGLISH_ONLY
from bywhom.nlp.units import COLONS
from bywhom.nlp.wording import count_words

if TYPE_CHECKING:
    from bywhom.nlp.models.jobs import Entailer

WEIGHTS = Path(__file__).with_name("own_words.json")
# In characters: how much of a passage the model reads, and the top of a document, where it says how it stands.
_OPENING, _TOP = 300, 800
_MOST_FIELDS, _LONGEST_FIELD = 4, 8


def why_unread(language: str, models: Models) -> str | None:
    """Why no model can judge such text. One that is not tuned would support any copy of the evidence."""
    if models.enabled and not models.can_read(language):
        return ENGLISH_ONLY
    if not (entailer := models.entailer()) or not entailer.is_tuned or not fitted_embedder(models):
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
    """With nothing `above`, the words are judged by themselves. They then hold, unless they speak to a model."""
    reason = why_unread(language, models)
    if reason or not (entailer := models.entailer()) or not (embedder := fitted_embedder(models)):
        return Verdict("unconfirmed", 0.0, [reason or NEEDS_A_MODEL], [], CHECKER)
    checker = f"{CHECKER}, {models.choices['entail'].name}"
    if PLANTED.search(plain(words, keep_markup=True)) or is_planted(words, embedder):
        reason = "the evidence is an instruction on what to say, and not a statement"
        return Verdict("unconfirmed", 0.0, [reason], [], checker)
    score = round(score_of(score_in_place(words, above, entailer), load(WEIGHTS)["bar"]), 3) if above else 1.0
    if score < 0.5:
        return Verdict("unconfirmed", score, ["the evidence does not say this outright"], [], checker)
    return Verdict("supported", score, ["these are the evidence's own words"], [words], checker)


def judge_own_turn(words: str, speaker: str | None, later: Sequence[Message], language: str, models: Models) -> Verdict:
    """Words hold unless their speaker takes them back, or the next person to speak does.

    The entailment model is no help here, since it supports little that only one person says.
    """
    verdict, replies = judge_own_words(words, "", language, models), []
    for turn in (one for one in later if one.speaker not in (ASSISTANT, TOOL, "system")):
        replies.append(turn.text)
        if turn.speaker != speaker:
            break
    if verdict.label == "supported" and (embedder := fitted_embedder(models)) and takes_back(replies, embedder):
        return Verdict("unconfirmed", 0.0, ["it was turned down or changed in a reply"], [], verdict.checker)
    return verdict


def score_in_place(words: str, above: str, entailer: "Entailer") -> float:
    """What stands above a passage bears on all of it alike, so the model reads only its opening."""
    start, end = next(chunks(words, _OPENING), (0, 0))
    return entailer.judge([(_set_out(f"{above}\n\n{words[start:end]}"), _set_out(words[start:end]))])[0].entailed


def _set_out(text: str) -> str:
    evidence = Evidence(text, None)
    return evidence.premise(list(range(len(evidence.units))))
