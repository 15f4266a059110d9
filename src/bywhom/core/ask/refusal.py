"""A refusal that is of use: what was searched, why nothing answers, and the passages that came nearest."""

import re
from dataclasses import replace

from bywhom.base.records import Answer, Filter
from bywhom.base.text.counts import plural
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.terms import terms
from bywhom.core.ask.gathering import Gathered, can_read
from bywhom.core.ask.question import Question
from bywhom.core.ask.signals import can_score
from bywhom.core.check.names import SourceNames, missing_names
from bywhom.core.search.finder import Finder
from bywhom.core.search.passages import Ranked
from bywhom.core.search.sections import is_fields
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.models import Models
from bywhom.nlp.models.loader import ENGLISH_ONLY
from bywhom.nlp.stems import stems

_NEAREST = 3


def names_a_stranger(question: Question, gathered: Gathered, seen: Filter, finder: Finder) -> bool:
    """Whether it asks about a name that no source has, in any form. Initials may stand for words that one has.

    Only English shows a name by its capital, and another language may write the name otherwise.
    """
    if {question.language, *(view.language for view in gathered.views)} != {ENGLISH}:
        return False
    found = "\n".join(f"{view.caption} {view.passage.speaker} {view.passage.text}" for view in gathered.views)
    names = missing_names(question.text, found, SourceNames(), is_a_word=lambda _: True)
    return any(name.istitle() and not any(finder.has_term(term, seen) for term in terms(name)) for name in names)


def refusal(question: Question, nearest: list[Ranked], seen: Filter, finder: Finder, models: Models) -> Answer:
    count, has_claims = finder.index.count_sources(replace(seen, speakers=None)), finder.has_claims()
    searched = f"{plural(count, 'source')} and the claims" if has_claims else plural(count, "source")
    if seen != Filter(seen.audiences):
        searched += " that pass the filters"
    words = _keywords_as_typed(question)
    # A source in another language may well mention it, in its own words.
    is_english = {question.language, *(one.passage.language for one in nearest)} == {ENGLISH}
    absent = [word for word in words if is_english and not _is_mentioned(word, seen, finder)]
    reason = f"Searched {searched} for: {', '.join(words) or question.text}."
    if models.enabled and not can_read(question, nearest, models):
        what = "The nearest passage" if question.language == ENGLISH else "The question"
        reason += f" {what} is not in English, and {ENGLISH_ONLY}."
    elif not models.enabled or (nearest and not can_score(models)):
        needed = "model, which is" if models.is_multilingual else "and read models, which are"
        reason += f" Answering needs the rerank {needed} off or not available."
    elif absent and (count or has_claims):
        reason += f" Nothing mentions {' or '.join(absent)}."
    else:
        reason += " No passage clearly answers the question."
    return Answer(False, "", [], reason, [one.hit() for one in nearest if not is_fields(one.passage)][:_NEAREST])


def _keywords_as_typed(question: Question) -> list[str]:
    typed = dict.fromkeys(re.findall(r"\w[\w'’.-]*\w", question.text))
    if question.language != ENGLISH:
        return [word for word in typed if stems(word, question.language)]
    return [word for word in typed if not question.keywords.isdisjoint(map(stem, terms(word)))]


def _is_mentioned(word: str, seen: Filter, finder: Finder) -> bool:
    """In any letter case, and so whether or not its capitals cut it into parts."""
    return any(all(finder.has_term(term, seen) for term in terms(form)) for form in (word, word.lower()))
