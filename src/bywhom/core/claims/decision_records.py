"""A decision record's parts, in Nygard's layout or in MADR's."""

import re
from dataclasses import dataclass

from bywhom.base.records import Section
from bywhom.base.text.captions import unnumbered
from bywhom.base.text.markup import BULLET, plain
from bywhom.base.text.terms import fold
from bywhom.nlp.english import headings
from bywhom.readers.metadata import applies_to

_CHOSEN = re.compile(r"chosen option:?\s*[\"“'*]*(.+?)[\"”'*]*(?:,? because\b|\.?\s*$)", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_LONGEST_LEAD = 400


@dataclass(frozen=True)
class DecisionRecord:
    statement: str
    reason: str | None
    span: tuple[int, int]
    """Where the words of the decision are in the document."""
    rejected: list[tuple[str, str | None]]
    paths: list[str]
    """Those that its front matter says it applies to."""


def decision_record(title: str, text: str, sections: list[Section]) -> DecisionRecord | None:
    """Parses a document as a decision record. Returns None if it has no section that gives a decision."""
    deciding = [
        one
        for one in _under(sections, headings.DECIDING)
        if not headings.AFTERMATH.search(one.heading.split(" > ")[-1])
    ]
    if not deciding or not (decided := _prose(text, deciding)):
        return None
    lead, _, rest = decided.partition("\n\n")
    whole = len(lead) <= _LONGEST_LEAD and re.match(r"[\w\"“*`\[]", lead) and not re.search(r":\s*$|\n\s*[-*+|] ", lead)
    title = re.sub(r"^(?:ADR|RFC)[- ]?\d+\W+", "", unnumbered(title), flags=re.IGNORECASE).rstrip(".")
    statement = f"{title}: {plain(lead)}" if whole else title
    reason = "\n\n".join(filter(None, (rest if whole else decided, _prose(text, _under(sections, headings.REASONS)))))
    span = (deciding[0].start, deciding[0].end)
    return DecisionRecord(statement, reason or None, span, _rejected(text, sections, decided), applies_to(text))


def _under(sections: list[Section], heading: re.Pattern[str]) -> list[Section]:
    return [section for section in sections if any(map(heading.match, section.heading.split(" > ")[:2]))]


def _prose(text: str, sections: list[Section]) -> str:
    return _COMMENT.sub("", "\n\n".join(text[section.start : section.end] for section in sections)).strip()


def _rejected(text: str, sections: list[Section], decided: str) -> list[tuple[str, str | None]]:
    """The options that were considered and not chosen, each with what was held against it."""
    listed = _prose(text, _under(sections, headings.OPTIONS)).split("\n")
    options = [plain(line) for line in listed if BULLET.match(line) and not line[0].isspace()]
    chosen = fold(plain(match[1])) if (match := _CHOSEN.search(decided)) else ""
    taken = [option for option in options if fold(option) == chosen]
    taken = taken or [option for option in options if chosen and (chosen in fold(option) or fold(option) in chosen)]
    found = []
    for option in (option for option in options if taken and option not in taken):
        names = {fold(option), fold(re.split(r" ?[(:,]| [-–—] ", option)[0])}
        own = [section for section in sections if fold(section.heading.rpartition(" > ")[2]) in names]
        against = re.findall(r"^\W*Bad,? because (.+)", _prose(text, own), re.IGNORECASE | re.MULTILINE)
        found.append((option, "; ".join(plain(one).rstrip(".") for one in against) or None))
    return found
