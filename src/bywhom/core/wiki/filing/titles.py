"""The title of a document's page, and the names of its sections."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from bywhom.base.records import Source
from bywhom.base.text.captions import unnumbered
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import shortened
from bywhom.base.text.terms import fold
from bywhom.core.search.record_names import is_a_record, record_label
from bywhom.core.search.source_kinds import path_of
from bywhom.core.wiki.filing.corpus import Corpus
from bywhom.core.wiki.filing.excerpts import version_of
from bywhom.core.wiki.filing.exclusions import without_placeholders
from bywhom.nlp.english.headings import BOILERPLATE
from bywhom.nlp.wording import count_words

_GENERIC = re.compile(r"readme|index|overview|introduction|notes|untitled", re.IGNORECASE)
_SEPARATOR = re.compile(r" [-–—|] |: |：|｜")
_KIND_OF_RECORD = re.compile(r"^(?:ADR|Architecture Decision Record)\b[ :.–—-]*(?:[A-Z]+-\d+\b[ :.–—-]*)?")
_LONGEST = 100
# A prefix is dropped once this many documents, and a third of those of the same kind, have it.
_SHARED_BY = 4


def title_of(source: Source, corpus: Corpus) -> str:
    """Without a number, a placeholder or a prefix that tells no document apart. With none left, the file's name."""
    title = without_placeholders(plain(f"# {source.title}"))
    if title == _stem(source) and re.search(r"[a-z][-_][a-z]", title):
        title = ""
    if any(f"{fold(one.title)} ".startswith(f"{fold(title)} ") for one in corpus.templates) and _is_a_record(source):
        title = ""
    title = _without_shared_prefix(unnumbered(title), source, corpus)
    if _is_a_record(source):
        label = re.escape(record_label(source))
        title = _KIND_OF_RECORD.sub("", re.sub(rf"^{label}(?:[.:)]| [-–—]) ", "", title)).strip('"“” ')
    title, folders = title or _from_file_name(source), re.split("[/:]", source.origin)[:-1]
    if _GENERIC.fullmatch(title) and folders and "/" in source.origin:
        title = f"{folders[-1]}: {title}"
    return shortened(title, _LONGEST)


def alternatives(title: str, source: Source) -> Iterator[str]:
    """The title, and then ways to tell it from another document's. A file such as CHANGELOG.md goes by its folder."""
    folder, name = ["", *re.split("[/:]", source.origin)][-2:]
    place = folder if name.partition(".")[0].isupper() and "/" in source.origin else name
    yield title
    yield from (f"{title} ({one[:30]})" for one in ((source.date or "")[:10], place, source.id[:6]) if one)


def section_names(paths: list[str], *titles: str) -> dict[str, str]:
    """For each path of headings, its last with those above, which "Added" or "Pros" means nothing without."""
    known = {fold(title) for title in titles}
    bare = {path: map(_bare, path.split(" > ")) for path in paths if not BOILERPLATE.search(path)}
    named = {path: [one for one in above if one and fold(one) not in known] for path, above in bare.items()}
    tops = {one[0] for one in named.values() if one}
    # A heading that stands above all the rest tells none apart.
    if len(tops) == 1 and not version_of(*tops):
        named = {path: one[1:] or one for path, one in named.items()}
    return {path: ": ".join([one[0], *one[1:][-2:]]) for path, one in named.items() if one}


def _bare(heading: str) -> str:
    if version_of(heading):
        return re.sub(r"[\[\]]", "", heading)
    heading = re.sub(
        r"^\d+(?:\\?[.)]|(?:\.\d+)+\.?(?= [A-Z\u00c0-\u00de\u0400-\u042f\u3040-\u9fff]))\s+|\s*\{#.*\}$", "", heading
    )
    return without_placeholders(heading).rstrip(":： ")


def _is_a_record(source: Source) -> bool:
    return is_a_record(path_of(source))


def _without_shared_prefix(title: str, source: Source, corpus: Corpus) -> str:
    """A title that would be left with a date or one word keeps its prefix."""
    cut = _SEPARATOR.search(title)
    if not cut or count_words(" ".join(re.findall(r"[^\W\d]{2,}", title[cut.end() :]))) < 2:
        return title
    peers = [one for one in corpus.documents if _is_a_record(one) == _is_a_record(source)]
    sharing = sum(one.title.startswith(title[: cut.end()]) for one in peers)
    return title[cut.end() :] if sharing >= max(_SHARED_BY, len(peers) / 3) else title


def _stem(source: Source) -> str:
    *above, name = re.split("[/:]", source.origin.rstrip("/"))
    return PurePosixPath(name).stem if above else ""


def _from_file_name(source: Source) -> str:
    """A date keeps its hyphens."""
    stem = _stem(source).removeprefix(record_label(source))
    words = without_placeholders(re.sub(r"(?<!\d)-|-(?!\d)|_", " ", stem))
    return words[:1].upper() + words[1:] or "Untitled"
