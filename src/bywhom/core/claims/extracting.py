"""Finds people's lasting rules and decisions in a source. Each is taken word for word, with any condition on it."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from bywhom.base.text.framing import OURS
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.scripts import DENSITY, UNSPACED_LANGUAGES
from bywhom.core.claims.lasting import Judged, judge_lasting
from bywhom.core.search.sections import is_metadata
from bywhom.nlp.english import cues
from bywhom.nlp.english.headings import BACKGROUND, NOT_SO
from bywhom.nlp.mixed import language_within
from bywhom.nlp.models import Models
from bywhom.nlp.stems import stems
from bywhom.nlp.units import COLONS, Unit, units
from bywhom.nlp.wording import count_content_words

# In characters. More than this in one message was pasted, and not typed.
_LONGEST_MESSAGE = 6000
# In characters: the most that is judged at once, and so the longest that a claim's own sentence may be.
_LONGEST = 500
_FEWEST_WORDS, _SELF_CONTAINED_WORDS = 2, 5


class ExtractedClaim(NamedTuple):
    span: tuple[int, int]
    kind: str | None
    reason: str = ""
    """Why the sentence is passed over, if it has no kind."""


def extract_claims(text: str, models: Models, in_document: bool, usual: str = ENGLISH) -> Iterator[ExtractedClaim]:
    """Yields every sentence. One that is passed over has no kind. `usual` is the language of the whole source."""
    if not in_document and len(text) > _LONGEST_MESSAGE:
        yield ExtractedClaim((0, len(text)), None, "the message is too long to have been typed")
        return
    all_units, injected = (
        units(text, language=None if in_document else language_within(text, usual)),
        [match.span() for match in OURS.finditer(text)],
    )
    prose = []
    for unit in (unit for unit in all_units if unit.kind != "heading"):
        if any(start < unit.end and unit.start < end for start, end in injected):
            yield ExtractedClaim((unit.start, unit.end), None, "it is context that bywhom itself gave")
        elif fault := _fault(text, unit, all_units, in_document):
            yield ExtractedClaim((unit.start, unit.end), None, fault)
        else:
            prose.append(unit)
    english = [unit for unit in prose if unit.language == ENGLISH]
    judged = dict(zip(english, judge_lasting([unit.words for unit in english], models, in_document), strict=True))
    for block in (list(block) for _, block in groupby(prose, lambda unit: unit.block)):
        if language := next((unit.language for unit in block if unit not in judged), None):
            yield from _paragraph(block, models, in_document, language)
            continue
        whole = " ".join(unit.words for unit in block)
        if in_document or not models.enabled or len(block) == 1 or len(whole) > _LONGEST:
            yield from _sentences(block, judged)
            continue
        # In a short message one sentence often gives another its meaning, so the paragraph has the last word.
        [together] = judge_lasting([whole], models, in_document)
        found = list(_sentences(block, judged))
        if together.kind and any(one.kind for one in found):
            yield from found
        else:
            yield ExtractedClaim((block[0].start, block[-1].end), together.kind, together.reason)


def _paragraph(block: list[Unit], models: Models, in_document: bool, language: str) -> Iterator[ExtractedClaim]:
    """No rule tells which sentences of another language limit a rule or lean on it, so it keeps its neighbours."""
    whole = " ".join(unit.words for unit in block)
    is_short = len(whole) <= (_LONGEST // DENSITY if language in UNSPACED_LANGUAGES else _LONGEST)
    if count_content_words(whole, language) < _FEWEST_WORDS:
        yield ExtractedClaim((block[0].start, block[-1].end), None, "it does not say what it is about")
        return
    said = [whole] if is_short and not in_document else [unit.words for unit in block]
    judged = judge_lasting(said, models, in_document, language)
    if is_short:
        best = max(judged, key=lambda one: one.share)
        yield ExtractedClaim((block[0].start, block[-1].end), best.kind, best.reason)
        return
    taken = [any(one.kind for one in judged[max(0, n - 1) : n + 2]) for n in range(len(block))]
    for _, held in groupby(range(len(block)), taken.__getitem__):
        run = list(held)
        best = max((judged[n] for n in run), key=lambda one: one.share)
        yield ExtractedClaim((block[run[0]].start, block[run[-1]].end), best.kind, best.reason)


def _sentences(block: list[Unit], judged: dict[Unit, Judged]) -> Iterator[ExtractedClaim]:
    """A lasting sentence is taken with the one that it leans on, and with those that limit or explain it."""
    taken = 0
    for n, unit in enumerate(block):
        if n < taken:
            continue
        first, last, kind, reason = n, n, judged[unit].kind, judged[unit].reason
        if kind and _leans_back(unit):
            if n > taken and judged[block[n - 1]].label != "question":
                first = n - 1
            else:
                kind, reason = None, "it does not say what it is about"
        while kind and last + 1 < len(block) and _goes_with(block[last + 1], judged[block[last + 1]]):
            last += 1
        taken = last + 1 if kind else taken
        yield ExtractedClaim((block[first].start, block[last].end), kind, reason)


def _leans_back(unit: Unit) -> bool:
    """Whether it means nothing without the sentence before it."""
    count = len(set(stems(unit.words)))
    return count < _FEWEST_WORDS or (count < _SELF_CONTAINED_WORDS and bool(cues.POINTS_BACK.search(unit.words)))


def _goes_with(following: Unit, judged: Judged) -> bool:
    leans = judged.label not in ("question", "chat") and (cues.LEANS.match(following.words) or _leans_back(following))
    return following.limits_previous or bool(leans)


def _fault(text: str, unit: Unit, all_units: list[Unit], in_document: bool) -> str | None:
    line = text[text.rfind("\n", 0, unit.start) + 1 : unit.end]
    if unit.kind not in ("sentence", "item") or line.lstrip().startswith(">"):
        return "it is code, a table or a quotation"
    if len(unit.words) > _LONGEST:
        return "it is too long for one claim"
    if unit.words.endswith(COLONS):
        return "it only opens a list"
    if is_metadata(line):
        return "it only says whose or how old the text is"
    if in_document and (BACKGROUND.search(unit.heading) or NOT_SO.fullmatch(unit.heading)):
        return f'it stands under "{unit.heading}"'
    if in_document and unit.lead is not None:
        return "it depends on the line that opens its list"
    return None
