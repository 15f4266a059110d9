"""A question as the models are given it: alone, and after the turns that it follows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bywhom.base.errors import InvalidInput
from bywhom.base.records import Filter, Message
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.scripts import DENSITY, UNSPACED_LANGUAGES
from bywhom.base.text.terms import terms
from bywhom.core.ask.kinds import WORD_WEIGHTS, kinds_by_meaning
from bywhom.core.search.languages import query_language
from bywhom.nlp.english.grammar import AUXILIARIES
from bywhom.nlp.english.word_model import kinds_of
from bywhom.nlp.models import Models
from bywhom.nlp.stems import stems
from bywhom.nlp.units import QUESTION_MARKS
from bywhom.storage.index import Index

AUXILIARY = "|".join(AUXILIARIES)

_LONGEST = 1000
# In characters. The models read about this much of a question.
_LONGEST_WITH_CONTEXT = 360
# In characters: how long an answer may grow.
ROOM, _ROOM_FOR_MANY = 680, 1160
# Under a half, since a list that is cut short misleads, and a fact within a whole list is only long.
_LEAST_MANY = 0.3
# Words that open a second question are strong evidence, so the fitted kind need only not rule two out.
_LEAST_TWO = 0.05
_ANSWERERS = ("agent", "assistant", "bywhom")
# Where a second question begins.
_ASKING = rf"(?:\w{{2,5}} )?(?:wh(?:at|ere|en|o|y|ich)s?|how)|{AUXILIARY}"
_SECOND = re.compile(rf"\?\s+(?:and |also,? )?(?=\w)|,? (?:and|&) (?=(?:{_ASKING})\b)", re.IGNORECASE)
# In another language only its marks show that.
_MARKS = "".join(QUESTION_MARKS)
_SECOND_BY_MARKS = re.compile(rf"[{_MARKS}]\s*(?=[\w¿])")


@dataclass(frozen=True)
class Question:
    text: str
    earlier: tuple[Message, ...] = ()
    language: str = ENGLISH
    models: Models | None = field(default=None, compare=False)
    """They tell the kind of a question that is not in English."""

    @cached_property
    def wordings(self) -> list[str]:
        """The question alone; and for a follow-up, the question after the asker's last two turns."""
        asked = [turn.text for turn in self.earlier if (turn.speaker or "").lower() not in _ANSWERERS]
        context = " ".join(" ".join(asked[-2:] or [turn.text for turn in self.earlier[-1:]]).split())
        room = _LONGEST_WITH_CONTEXT // (DENSITY if self.language in UNSPACED_LANGUAGES else 1) - len(self.text)
        return [self.text, f"{context[-room:]} {self.text}"] if context and room > 0 else [self.text]

    @cached_property
    def keywords(self) -> frozenset[str]:
        return frozenset(stems(self.text, self.language))

    @cached_property
    def kinds(self) -> dict[str, float]:
        """The probability of each kind of question, by a fitted model of its words or of its meaning."""
        if self.language == ENGLISH:
            return kinds_of(self.text, WORD_WEIGHTS)
        return kinds_by_meaning(self.text, self.models)

    @property
    def wants_many(self) -> bool:
        """Whether it asks for steps, a list or two things, which take more room than one fact."""
        return self.kinds["how"] + self.kinds["list"] + self.kinds["two"] > _LEAST_MANY

    @property
    def room(self) -> int:
        return _ROOM_FOR_MANY if self.wants_many else ROOM

    def parts(self) -> list["Question"]:
        """Two questions, if this one plainly holds two. The second follows the first."""
        if self.language == ENGLISH:
            first, *rest = _SECOND.split(self.text, maxsplit=1)
            is_two = rest and len(first.split()) >= 3 and self.kinds["two"] >= _LEAST_TWO
        else:
            first, *rest = _SECOND_BY_MARKS.split(self.text, maxsplit=1)
            is_two = rest and len(terms(first)) >= 3
        if not is_two:
            return [self]
        both = parse(first, self.earlier), parse(rest[0], [*self.earlier, Message("", None, f"{first}?")])
        return [replace(part, language=self.language, models=self.models) for part in both]


def in_its_language(question: Question, seen: Filter, index: Index, models: Models) -> Question:
    """A few words fit many languages, so those of the store have a say."""
    return replace(question, language=query_language(question.text, index, seen), models=models)


def parse(asked: str, earlier: Sequence[Message] = ()) -> Question:
    if not asked.strip() or len(asked) > _LONGEST:
        raise InvalidInput(f"a question must have from 1 to {_LONGEST:,} characters")
    text = " ".join(asked.split()).rstrip(f" .!。！{_MARKS}")
    opening = 2 if text.startswith("¿") else 1
    return Question(f"{text[:opening].upper()}{text[opening:]}?", tuple(earlier))
