"""A commit, a document or a claim as one line of an answer, with its citation."""

from typing import NamedTuple

from bywhom.base.records import Answer, Citation, Claim, Source
from bywhom.base.text.sentences import shortened
from bywhom.core.ask.quoting import author_of, citations_of
from bywhom.storage.index import Index

_LONGEST_LINE = 240


class Item(NamedTuple):
    words: str
    author: str
    day: str
    citation: Citation | None
    claim: Claim | None = None

    @property
    def line(self) -> str:
        return f"{shortened(self.words, _LONGEST_LINE)} ({', '.join(filter(None, (self.author, self.day)))})"


def of_source(source: Source, index: Index) -> Item:
    """It cites the line that gives the source's status, or else its first."""
    lines = [(one, line) for one in index.passages_of(source, 0, 1) for line in one.text.split("\n") if line.strip()]
    cited = None
    if lines:
        passage, line = next((one for one in lines if source.status and source.status[:8] in one[1]), lines[0])
        start = passage.start + passage.text.index(line)
        cited = Citation(source, passage.locator, line, start, start + len(line), source.author, source.date)
    words = f"{source.title}: {source.status}" if source.status else source.title
    return Item(words, source.author or "unknown", (source.date or "")[:10], cited)


def of_claim(claim: Claim) -> Item:
    words = claim.statement if not claim.warning else f"[{claim.warning}] {claim.statement}"
    return Item(words, author_of(claim), (claim.date or "")[:10], citations_of(claim)[-1], claim)


def listed(lead: str, items: list[Item], count: int) -> Answer:
    """`count` is how many there are, of which `items` may be only the first."""
    more = [f"And {count - len(items):,} more."] if count > len(items) else []
    return answer("\n".join([lead, *(f"- {one.line}" for one in items), *more]), items)


def answer(text: str, items: list[Item]) -> Answer:
    citations, claims = [one.citation for one in items if one.citation], [one.claim for one in items if one.claim]
    return Answer(True, text, citations, claims=claims, from_records=True)
