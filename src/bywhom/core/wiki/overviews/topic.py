"""One topic, gathered from its documents and decisions. Each line leads to the page that has its evidence."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from bywhom.base.records.claims import DEAD_END
from bywhom.base.records.overviews import Overview
from bywhom.base.records.wiki import ENTITY
from bywhom.base.text.counts import plural
from bywhom.base.text.terms import fold
from bywhom.core.wiki.contents import has_content
from bywhom.core.wiki.overviews.code_map import CodeFolder, as_code, people_of
from bywhom.core.wiki.overviews.decision_log import replacements, successors
from bywhom.core.wiki.overviews.glossary import Term
from bywhom.core.wiki.overviews.items import DOCUMENT, HOLDS, OPEN, OTHER, OVER, REJECTED, Item, Items, latest_first
from bywhom.core.wiki.overviews.sheet import Sheet
from bywhom.core.wiki.overviews.subjects import Topic
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.markdown import inline
from bywhom.nlp.stems import stems

_MOST_REASONS, _MOST_PEOPLE, _MOST_PATHS, _MOST_RELATED = 12, 6, 8, 6


def name_of(topic: Topic) -> str:
    return f"topics/{topic.slug}"


def described(topic: Topic, items: Items) -> str:
    documents = sum(id in items.documents for id in topic.ids)
    counts = {"document": documents, "recorded claim": len(topic.ids) - documents}
    return " and ".join(plural(count, noun) for noun, count in counts.items() if count)


def principal(topic: Topic, items: Items) -> Item | None:
    """The document in force whose title is the topic's name, or that and one word more."""
    name = set(stems(topic.name))
    titles = {id: set(stems(items.documents[id].title)) for id in topic.ids if id in items.documents}
    near = sorted((len(words), id) for id, words in titles.items() if name <= words and len(words - name) < 2)
    return next((item for _, id in near if (item := items.with_id(id)) and item.standing == HOLDS), None)


def topic_page(
    topic: Topic,
    topics: list[Topic],
    items: Items,
    page_claims: PageClaims,
    terms: dict[str, list[Term]],
    folders: dict[str, CodeFolder],
) -> Overview:
    held, first, gathered = latest_first(topic.items(items)), principal(topic, items), described(topic, items)
    held.sort(key=lambda item: item is not first)
    sheet = Sheet(name_of(topic), topic.name, f"Gathered from {gathered}.")
    for term in terms.get(fold(topic.name), ()):
        sheet.add(term.cited(sheet))
    sheet.add(f"Gathered from {gathered}{f', of which {len(held)} are here' if len(topic.ids) > len(held) else ''}.")
    alive = [one for one in held if one.kind != DEAD_END and one.standing not in (OVER, REJECTED)]
    sheet.section("What holds now", (_told(sheet, one) for one in alive if one.standing == HOLDS))
    unsettled = [one for one in alive if one.standing in (OPEN, OTHER)]
    sheet.section("Not marked as settled", (_told(sheet, one) for one in unsettled))
    sheet.section("Why", (f"{sheet.to_item(one)}: {inline(one.why)}" for one in alive if one.why), _MOST_REASONS)
    sheet.section("Dead ends", (line for one in held for line in _dead_ends(sheet, one)))
    weighed = (f"{sheet.to_item(one)}: {inline('; '.join(one.alternatives))}" for one in alive if one.alternatives)
    sheet.section("Alternatives that were weighed", weighed, _MOST_REASONS)
    past = [one for one in reversed(latest_first(held)) if one.standing == OVER or (one.date and one.kind != DOCUMENT)]
    sheet.section("History", (_step(sheet, one, items) for one in past))
    sheet.flowchart(replacements(past, items))
    sheet.section("Who knows it", _people(held))
    sheet.section("Code", _code(sheet, topic, alive, folders), _MOST_PATHS)
    sheet.section("See also", _related(sheet, topic, topics, page_claims), _MOST_RELATED)
    return sheet.done()


def _told(sheet: Sheet, item: Item) -> str:
    return sheet.told(item, item.status, item.date if item.kind != DOCUMENT else "", "" if item.source else item.who)


def _dead_ends(sheet: Sheet, item: Item) -> Iterator[str]:
    if item.standing == REJECTED or (item.kind == DEAD_END and item.standing != OVER):
        yield _told(sheet, item) + (f": {inline(item.why)}" if item.why and not item.said else "")
    elif item.standing != OVER:
        yield from (f"{inline(one)}, rejected in {sheet.to_item(item)}" for one in item.dead_ends)


def _step(sheet: Sheet, item: Item, items: Items) -> str:
    later = " and ".join(map(sheet.to_item, successors(item, items)))
    status = inline(item.status.lower()) + (f" by {later}" if later else "")
    return f"{item.date or 'Undated'}: {sheet.to_item(item)}" + (f" ({status})" if status else "")


def _people(held: list[Item]) -> Iterator[str]:
    counts = Counter(name for item in held for name in item.people)
    for name, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_PEOPLE]:
        last = max(item.date for item in held if name in item.people)
        yield f"{inline(name)} wrote {count} of these" + (f", the latest dated {last}" if last else "")


def _code(sheet: Sheet, topic: Topic, alive: list[Item], folders: dict[str, CodeFolder]) -> Iterator[str]:
    """The paths that its decisions govern, and then the folders that are named for it."""
    for item in (one for one in alive if one.paths):
        yield f"{', '.join(map(as_code, item.paths[:_MOST_PATHS]))}: governed by {sheet.to_item(item)}"
    for path, folder in sorted(folders.items()):
        if folder.commits and path and stems(posixpath.basename(path).replace("_", " ")) == stems(topic.name):
            yield f"{as_code(f'{path}/')} has its name, and is changed by {people_of(folder.commits)}"


def _related(sheet: Sheet, topic: Topic, topics: list[Topic], page_claims: PageClaims) -> Iterator[str]:
    page = page_claims.titled(topic.name, {})
    if page and page.type == ENTITY and has_content(page_claims, page):
        yield f"{sheet.to_page(page)}: all that names it"
    near = [other for other in topics if other is not topic and topic.shared_with(other)]
    for other in sorted(near, key=lambda other: -topic.shared_with(other)):
        yield f"{sheet.to_overview(name_of(other), other.name)}: {topic.shared_with(other)} in common"
