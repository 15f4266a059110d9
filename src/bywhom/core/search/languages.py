"""Full text in a store of several languages. A query's own is often unclear, so it is stemmed in each of them."""

from bywhom.base.records import Filter
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.core.search.query import Query, parse_query, stems_by_term
from bywhom.storage.index import Index, PassageInfo


def query_language(text: str, index: Index, seen: Filter) -> str:
    """A few words fit many languages, so they are taken to be in that of the passage that they match best."""
    evident = evident_language(text)
    if evident != ENGLISH or not (held := index.languages(seen.audiences)):
        return evident
    matches = text_matches(parse_query(text, [], language=ENGLISH), index, seen, 1)
    best = max(matches, key=lambda place: (matches[place], place.key), default=None)
    found = language_of(text, best.language if best else ENGLISH)
    return found if found in held else ENGLISH


def text_matches(query: Query, index: Index, seen: Filter, limit: int) -> dict[PassageInfo, float]:
    """Each passage with the better of its BM25 scores: by the words as typed, and by their stems in its language."""
    matches = dict(index.matching(query.terms, seen, limit))
    for language in index.languages(seen.audiences):
        stems = list(dict.fromkeys(stems_by_term(query.wording, query.language, language).values()))
        for place, score in index.matching(stems, seen, limit, language):
            matches[place] = max(score, matches.get(place, 0.0))
    return matches
