"""The figures and names of a statement must be in the evidence, where either is in a language other than English."""

import re
from collections.abc import Iterable, Iterator

from bywhom.base.text.dates import Mention
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.terms import terms
from bywhom.core.check.exact import occurs, stated_figures
from bywhom.core.check.names import SourceNames
from bywhom.nlp.english.figures import Figure
from bywhom.nlp.local_figures import figures_in
from bywhom.nlp.locales import conventions, has_the_extra
from bywhom.nlp.units import Unit, spoken

# A word of one script, so that "ClickHouse" stands apart from the Chinese around it.
_WORD = re.compile(r"[A-Za-z\xc0-\u024f]+|[^\W\d_A-Za-z\xc0-\u024f]+")
# An ending may take this many letters from a name, which keeps at least as many.
_ENDING = 3


def stated_in(statement: str, language: str) -> list[Figure]:
    """Less the words that are as often an article, a name or a part of a word, as "ein", "Mars" and 三 are."""
    if language == ENGLISH:
        return stated_figures(statement)
    return [figure for figure in figures_in(statement, language) if not _may_be_a_word(figure)]


def figures_of(units: Iterable[Unit]) -> list[Figure]:
    return [figure for unit in units for figure in figures_in(spoken(unit), unit.language)]


def lacking(stated: list[Figure], units: list[Unit]) -> list[Figure]:
    known, english = figures_of(units), " ".join(spoken(unit) for unit in units if unit.language == ENGLISH)
    return [figure for figure in stated if not occurs(figure, known, english) and not _in_parts(figure, known)]


def figures_differ(one: str, other: str) -> bool:
    """Whether either of two statements has a figure that the other lacks, or their figures cannot be read."""
    if not has_the_extra():
        return True
    sides = [(text, language_of(text, language_of(f"{one} {other}"))) for text in (one, other)]
    pairs = ((stated_in(*ours), figures_in(*theirs)) for ours, theirs in (sides, sides[::-1]))
    return any(not occurs(figure, known, "") for stated, known in pairs for figure in stated)


def absent_names(statement: str, language: str, text: str, source: SourceNames, is_translated: bool) -> list[str]:
    """Only what is sure to be a name, and to be spelt the same in the evidence. The rest is left to the model.

    A name such as `ClickHouse` is the same in all languages. Others are translated, as "München" is.
    """
    by_capital = not is_translated and not conventions(language).capitalises_nouns
    names = []
    for match in _WORD.finditer(statement):
        word, before = match[0], statement[: match.start()].rstrip(" \"'«„“(¿¡")
        is_within = bool(before) and before[-1] not in ".:!?"
        if re.match(r"[A-Z]?[a-z]{2,}[A-Z][a-z]", word) or (by_capital and is_within and word.istitle() and word[2:]):
            names.append(word)
    known = "".join(terms(f"{source.title}\n{text}")) if names else ""
    return [
        name for name in dict.fromkeys(names) if not any(_root(one) in known for one in [name, *source.aliases(name)])
    ]


def _root(name: str) -> str:
    word = "".join(terms(name.lower()))
    return word[: max(_ENDING, len(word) - _ENDING)]


def _may_be_a_word(figure: Figure) -> bool:
    if figure.kind not in ("quantity", "date") or re.search(r"\d", figure.written):
        return False
    if figure.kind == "date":
        return True
    is_one_sign = len(figure.written) == 1 and not figure.written.isascii()
    # In "einen Tag" and 一年中, a word for one counts nothing even before a unit.
    return figure.number <= 1 or (not figure.measure and (figure.number == 2 or is_one_sign))


def _in_parts(figure: Figure, known: list[Figure]) -> bool:
    """Each language has more ways to write a time or a date than can be read, such as "18 h 30" and "28.04."."""
    numbers = {number for other in known for part in _parts(other) for number in part}
    if figure.kind == "quantity":
        wholes = ({n for part in _parts(other) for n in part} for other in known if other.kind in ("time", "date"))
        return any(all(part & whole for part in _parts(figure)) for whole in wholes)
    is_unread = not any(other.kind == figure.kind and re.search(r"\d", other.written) for other in known)
    return figure.kind in ("time", "date") and is_unread and all(part & numbers for part in _parts(figure))


def _parts(figure: Figure) -> Iterator[set[float]]:
    """For each number within a figure, the ways in which it may be written."""
    if isinstance(figure.value, Mention):
        yield from ({float(part)} for part in (figure.value.year, figure.value.month, figure.value.day) if part)
    elif figure.kind == "time" and not isinstance(figure.value, str):
        hour, minute = divmod(figure.value, 60)
        yield {hour, hour % 12 or 12}
        yield from [{minute}] if minute else []
    elif re.fullmatch(r"\d\d?\.\d\d", figure.written):
        yield from ({float(part)} for part in figure.written.split("."))
    elif figure.kind in ("quantity", "ordinal"):
        yield {figure.number}
