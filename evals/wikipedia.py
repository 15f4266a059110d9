"""Corpora from a dump of Wikipedia: the openings of a few articles, their endings, and paragraphs of the others."""

import bz2
import re
from pathlib import Path
from xml.etree import ElementTree

import mwparserfromhell

_LONG_ARTICLES, _LONGEST_ARTICLE, _PARAGRAPHS_EACH = 12, 24_000, 5


def articles(dump: bytes) -> dict[Path, bytes]:
    found = {}
    for title, paragraphs in _pages(dump)[:_LONG_ARTICLES]:
        text = "\n\n".join(paragraphs)[:_LONGEST_ARTICLE].rpartition("\n\n")[0]
        found[Path(f"{title}.md")] = f"# {title}\n\n{text}\n".encode()
    return found


def endings(dump: bytes) -> dict[Path, bytes]:
    """What `articles` leaves out."""
    found = {}
    for title, paragraphs in _pages(dump)[:_LONG_ARTICLES]:
        if text := "\n\n".join(paragraphs)[_LONGEST_ARTICLE:].partition("\n\n")[2]:
            found[Path(f"{title}.md")] = f"# {title}\n\n{text}\n".encode()
    return found


def paragraphs(dump: bytes) -> dict[Path, bytes]:
    found = {}
    for title, every in _pages(dump)[_LONG_ARTICLES:]:
        long = [text for text in every if 600 < len(text) < 1600]
        for text in long[:: max(1, len(long) // _PARAGRAPHS_EACH)][:_PARAGRAPHS_EACH]:
            found[Path(f"{len(found):03}.md")] = f"# {title}\n\n{text}\n".encode()
    return found


def _pages(dump: bytes) -> list[tuple[str, list[str]]]:
    """Each article's title and its paragraphs of prose. Short articles are left out."""
    pages = []
    for page in ElementTree.fromstring(bz2.decompress(dump)).iterfind("{*}page"):
        markup = re.sub(r"(?s)<ref[^>]*/>|<ref.*?</ref>", "", page.findtext("{*}revision/{*}text"))
        markup = re.sub(r"(?m)^(?:[*#:;|!]|\[\[(?:File|Image):).*", "", markup)
        lines = (" ".join(line.split()) for line in mwparserfromhell.parse(markup).strip_code().splitlines())
        prose = [line for line in lines if len(line) > 200 and "|" not in line]
        if len(prose) >= 8:
            pages.append((page.findtext("{*}title"), prose))
    return pages
