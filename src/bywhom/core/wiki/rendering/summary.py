"""What a page says, in one line."""

import re
from itertools import chain, islice

from bywhom.base.records.claims import DECISION
from bywhom.base.text.dates import find_dates
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.scripts import DENSITY, UNSPACED_LANGUAGES
from bywhom.base.text.sentences import pieces
from bywhom.core.search.sections import is_metadata
from bywhom.core.state import ClaimHistory
from bywhom.core.wiki.contents import PageContent
from bywhom.core.wiki.filing.excerpts import gist
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.markdown import flattened, paragraphs
from bywhom.core.wiki.rendering.sections import sections_of
from bywhom.nlp.units import COLONS
from bywhom.nlp.wording import count_words

# In characters: of a sentence that says enough alone, and of a summary.
_SHORTEST, _LONGEST = 40, 280
# A claim further down a page is about a part of its subject.
_MOST_TRIED = 4
_ENDS_A_SENTENCE = re.compile(r"[.!。！।][\"'”’“«»)」』）]*$")


def lead_of(page_claims: PageClaims, content: PageContent) -> ClaimHistory | None:
    """The claim from which a page's summary is taken: the first that is more than a field or a label."""
    histories = list(chain(*sections_of(page_claims, content).values()))
    # In other languages a record's fields stay on its page, ahead of its decision.
    decisions = (one for one in histories if one.is_filed and one.body.kind == DECISION and page_claims.languages)
    if decision := next((one for one in decisions if evident_language(one.statement) != ENGLISH), None):
        return decision
    first = list(islice((one for one in histories if _prose(one.statement)), _MOST_TRIED))
    return next(chain(filter(_stands_alone, first), first, histories), None)


def summary(statement: str, title: str) -> str:
    """The statement's most telling sentence, else its words from the beginning. For a table or a date, the title."""
    if not (prose := _prose(statement)):
        return title
    prose, sentences = re.sub(rf"^{re.escape(title)}: (?=[A-Z])", "", prose), _sentences(statement)
    language = evident_language(prose)
    shortest, longest = (size // (DENSITY if language in UNSPACED_LANGUAGES else 1) for size in (_SHORTEST, _LONGEST))
    whole = [one for one in sentences if len(one) >= shortest]
    # With no title to go by, a later sentence is taken only if it tells what was decided.
    if whole and language == ENGLISH and (telling := gist(whole, "")):
        return _shortened(whole[telling], longest)
    ends = (piece.end for piece in pieces(prose) if piece.end >= shortest)
    opening, lead_in = prose[: next(ends, None)], "".join(paragraphs(statement)[:1])
    # Part of a list would pass for all of it.
    if lead_in.endswith(COLONS) and len(lead_in) < len(opening) and prose.startswith(lead_in):
        opening = prose if len(prose) <= longest else lead_in
    return _shortened(opening, longest)


def _stands_alone(history: ClaimHistory) -> bool:
    is_own = history.body.kind == DECISION or not history.body.via
    return is_own or bool(_sentences(history.statement)) or len(pieces(history.statement)) > 1


def _prose(statement: str) -> str:
    """The statement's words, without its tables, its code and the lines that only give a field."""
    parts, done = [], 0
    for piece in pieces(statement):
        if piece.kind in ("row", "code", "heading") or _is_a_field(statement[piece.start : piece.end]):
            parts.append(statement[done : piece.start])
            done = piece.end
    words = flattened("".join(parts) + statement[done:], keep_code=True)
    return words if re.search(r"\w", words) else ""


def _is_a_field(line: str) -> bool:
    """Such as "Status: Accepted", or a date with no more than a label."""
    if len(line) > _LONGEST:
        return False
    words = flattened(line)
    labels = (words[: date.start] for date in find_dates(words) if date.end == len(words))
    return is_metadata(words) or any(count_words(label) <= 2 for label in labels)


def _sentences(statement: str) -> list[str]:
    """The whole sentences of the statement's own paragraphs. One within a list speaks only for its item."""
    found = (text[piece.start : piece.end] for text in paragraphs(statement) for piece in pieces(text))
    return [one for one in found if _ENDS_A_SENTENCE.search(one) and not _is_a_field(one)]


def _shortened(said: str, longest: int) -> str:
    """One that is too long ends after an item or a clause."""
    if len(said) <= longest:
        return re.sub("：$", "。", re.sub(":$", ".", said))
    cut = next(
        (at for mark in ("; ", ", ", *"；，、 ") if (at := said.rfind(mark, longest // 2, longest)) > 0), longest
    )
    return f"{said[:cut]} …"
