"""A passage as the models read it: with what a person would know from the page around it."""

import re
import textwrap
from functools import lru_cache
from urllib.parse import unquote

from bywhom.base.records import Passage
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import pieces
from bywhom.base.text.terms import terms

_LONGEST_TITLE = 60
_MOST_PATH_WORDS = 10
_URL = re.compile(r"https?://[^/]*([^?#]*)")
_FILE = re.compile(r"(.*?)\.[A-Za-z][A-Za-z0-9]{0,7}(?:#.*)?")
# What comes before the names that people chose: a home or scratch folder, an uploader, or a repository.
_ROOT = re.compile(r"(?:[A-Za-z]:)?(?:/[^/]*(?=/)){0,2}/|upload:[^/]*/|.*?:(?!\d+/)")
_GENERATED = re.compile(r"^\.|^tmp|^temp$|(?=\w*\d)(?=\w*[a-z])\w{16}|^test_\w*\d$|^(?=.*\d)[\da-f-]{12,}$", re.I)


def captioned(text: str, kind: str, title: str, heading: str, speaker: str | None, origin: str = "") -> str:
    """A message goes with its speaker. A document's passage goes with its path, title and heading."""
    if kind == "conversation":
        return f"{speaker}: {plain(text)}" if speaker else plain(text)
    path = " ".join([word for word in path_words(origin, title, 2) if not word.isdigit()][-_MOST_PATH_WORDS:])
    return "".join(f"{part}. " for part in (path, unnumbered(title), heading) if part) + plain(text)


def caption(passage: Passage) -> str:
    source = passage.source
    return captioned(passage.text, source.kind, source.title, passage.heading, passage.speaker, source.origin)


@lru_cache(maxsize=1024)
def path_words(origin: str, title: str, folders: int) -> tuple[str, ...]:
    """The words of a file's name and nearest folders that its title lacks. None, if the origin is no file or page."""
    if url := _URL.match(origin):
        path = re.sub(r"\.[a-z]{2,5}$", "", unquote(url[1]).strip("/"))
    elif file := _FILE.fullmatch(origin):
        path = file[1][root.end() if (root := _ROOT.match(file[1])) else 0 :]
    else:
        return ()
    *above, name = path.split("/")
    # Whatever is above a folder that a program named is no more telling than that folder.
    first = max((n + 1 for n, folder in enumerate(above) if _GENERATED.search(folder)), default=0)
    names = [*above[first:][-folders:], "" if name.lower() in ("index", "_index", "readme") else name]
    known = set(terms(title))
    words = {word.casefold(): word for word in re.findall(r"[^\W_]+", " ".join(names))}
    return tuple(word for word in words.values() if not known.issuperset(terms(word)))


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
