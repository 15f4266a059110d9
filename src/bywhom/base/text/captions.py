"""A passage as the models read it: with what a person would know from the page around it."""

import re
import textwrap

from bywhom.base.records import Passage
from bywhom.base.text.sentences import pieces, plain
from bywhom.base.text.terms import terms

_LONGEST_TITLE = 60


def captioned(text: str, kind: str, title: str, heading: str, speaker: str | None) -> str:
    """A message goes with its speaker. A document's passage goes with its title and heading."""
    if kind == "conversation":
        return f"{speaker}: {plain(text)}" if speaker else plain(text)
    return "".join(f"{part}. " for part in (unnumbered(title), heading) if part) + plain(text)


def caption(passage: Passage) -> str:
    return captioned(passage.text, passage.source.kind, passage.source.title, passage.heading, passage.speaker)


def is_a_heading(statement: str, text: str, *headings: str) -> bool:
    """Such words are in the source, and yet state nothing. A heading may come with those above it."""
    said = terms(unnumbered(statement))
    # A text with no title goes by its first sentence.
    if any(one.kind != "heading" and terms(text[one.start : one.end]) == said for one in pieces(text)):
        return False
    return any(said == terms(unnumbered(one)) for heading in headings for one in heading.split(" > "))


def unnumbered(title: str) -> str:
    return re.sub(r"^(?:ADR[- ]?)?\d+[.:)]\s+", "", title)


def opening(text: str) -> str:
    """A title for what has none. It is masked first, since half a key would not be known for one."""
    from bywhom.base.text.secrets import mask

    line = plain(mask(text.strip()[:30_000]).partition("\n")[0][: 4 * _LONGEST_TITLE])
    shortened = textwrap.shorten(line, _LONGEST_TITLE, placeholder="…")
    return shortened if len(shortened) > 1 else line[:_LONGEST_TITLE] or "Text"
