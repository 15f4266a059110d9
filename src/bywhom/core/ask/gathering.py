"""Gathers the passages from which a question may be answered: search's best, and those that they point to."""

from dataclasses import dataclass, replace

from bywhom.base.records import Filter, Passage
from bywhom.base.text.captions import caption
from bywhom.base.text.terms import fold
from bywhom.core.ask.passages import PassageLoader, PassageView, has_a_question
from bywhom.core.ask.question import Question
from bywhom.core.search.finder import Finder
from bywhom.core.search.passages import Ranked
from bywhom.core.search.sections import decides, is_background
from bywhom.core.state.succession import Succession, successions
from bywhom.nlp.models import Models

_SEARCHED, _READ = 20, 6
# How many passages on a successor or a decision is read.
_REACH = 12


@dataclass(frozen=True)
class Gathered:
    found: list[Ranked]
    """Search's hits, the best first."""
    views: list[PassageView]
    """The passages that are read closely."""
    wordings: list[str]
    """The question's wordings, with the abbreviations in them spelled out."""


def gather(question: Question, seen: Filter, finder: Finder, loader: PassageLoader, models: Models) -> Gathered:
    """A follow-up is searched for in both its wordings, and their hits take turns."""
    searches = [finder.find(wording, seen, _SEARCHED, relied_on=True) for wording in question.wordings]
    placed = sorted(((rank, hit) for hits in searches for rank, hit in enumerate(hits)), key=lambda pair: pair[0])
    found = _distinct([hit for _, hit in placed])
    if not found or not can_read(question, found, models) or not (reranker := models.reranker()):
        return Gathered(found, [], [])
    best = found[:_READ] + [hit for hit in found[_READ:] if hit.claim][:1]
    standing = successions((hit.passage.source for hit in best), finder.index, seen)
    for hit in best[:3]:
        following = _following(hit.passage, standing[hit.passage.source], finder, seen)
        if following and not any(one.passage in following for one in best):
            logits = reranker.score(question.text, [caption(passage) for passage in following])
            best.append(replace(hit, passage=following[logits.index(max(logits))]))
    views = [view for view in map(loader.open, _distinct(best)) if view.own and not _only_repeats(view, question)]
    views = [view for view in views if models.can_read(view.language)]
    queries = [finder.passages.parse_query(wording, seen) for wording in question.wordings]
    standing |= successions((view.source for view in views if view.source not in standing), finder.index, seen)
    for view in views:
        view.when, view.standing = queries[0].period_of(view.passage.date), standing[view.source]
    return Gathered(found, views, [query.wording for query in queries])


def can_read(question: Question, found: list[Ranked], models: Models) -> bool:
    """If the best passage cannot be read, a lesser one must not be taken for the answer."""
    languages = [question.language, *(hit.passage.language for hit in found[:1])]
    return all(map(models.can_read, languages))


def _following(passage: Passage, standing: Succession, finder: Finder, seen: Filter) -> list[Passage]:
    """A retired document's successor, the decision that a record's background leads to, or the reply to a message.

    Each may have none of the question's words.
    """
    if standing.successor:
        later = finder.index.passages_of(standing.successor, 0, _REACH)
    elif is_background(passage):
        later = [*filter(decides, finder.index.passages_of(passage.source, 0, passage.position + _REACH))]
    elif passage.source.kind == "conversation" and has_a_question(passage.text):
        later = finder.index.passages_of(passage.source, passage.position + 1, passage.position + 1)[:1]
    else:
        return []
    return finder.index.passages([one.number for one in later], seen)


def _distinct(hits: list[Ranked]) -> list[Ranked]:
    first: dict[int, Ranked] = {}
    for hit in hits:
        first.setdefault(hit.passage.number, hit)
    return list(first.values())


def _only_repeats(view: PassageView, question: Question) -> bool:
    """Code that holds the very question, as an example or a test does, looks like a perfect match and is none."""
    code = (view.units[n].words for n in view.own if view.units[n].kind == "code")
    return len(question.text.split()) > 3 and any(fold(question.text) in fold(words) for words in code)
