"""A refusal that is of use: what was searched, why nothing answers, and the passages that came nearest."""

import re
from dataclasses import replace

from bywhom.base.records import Answer, Filter
from bywhom.base.text.counts import plural
from bywhom.base.text.terms import terms
from bywhom.core.ask.gathering import Gathered
from bywhom.core.ask.question import Question
from bywhom.core.check.names import SourceNames, missing_names
from bywhom.core.search.finder import Finder
from bywhom.core.search.passages import Ranked
from bywhom.core.search.sections import is_fields
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.models import Models

_NEAREST = 3


def names_a_stranger(question: Question, gathered: Gathered, seen: Filter, finder: Finder) -> bool:
    """Whether it asks about a name that no source has, in any form. Initials may stand for words that one has."""
    found = "\n".join(f"{view.caption} {view.passage.speaker} {view.passage.text}" for view in gathered.views)
    names = missing_names(question.text, found, SourceNames(), is_a_word=lambda _: True)
    return any(name.istitle() and not any(finder.has_term(term, seen) for term in terms(name)) for name in names)


def refusal(question: Question, nearest: list[Ranked], seen: Filter, finder: Finder, models: Models) -> Answer:
    count, has_claims = finder.index.count_sources(replace(seen, speakers=None)), finder.has_claims()
    searched = f"{plural(count, 'source')} and the claims" if has_claims else plural(count, "source")
    if seen != Filter(seen.audiences):
        searched += " that pass the filters"
    typed = dict.fromkeys(re.findall(r"\w[\w'’.-]*\w", question.text))
    words = [word for word in typed if not question.keywords.isdisjoint(map(stem, terms(word)))]
    absent = [word for word in words if not _is_mentioned(word, seen, finder)]
    reason = f"Searched {searched} for: {', '.join(words) or question.text}."
    if not models.enabled or (nearest and not (models.reranker() and models.reader())):
        reason += " Answering needs the rerank and read models, which are off or not available."
    elif absent and (count or has_claims):
        reason += f" Nothing mentions {' or '.join(absent)}."
    else:
        reason += " No passage clearly answers the question."
    return Answer(False, "", [], reason, [one.hit() for one in nearest if not is_fields(one.passage)][:_NEAREST])


def _is_mentioned(word: str, seen: Filter, finder: Finder) -> bool:
    """In any letter case, and so whether or not its capitals cut it into parts."""
    return any(all(finder.has_term(term, seen) for term in terms(form)) for form in (word, word.lower()))
