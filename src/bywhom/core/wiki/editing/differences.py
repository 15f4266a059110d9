"""What a person has changed in one file."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from bywhom.base.text.secrets import mask
from bywhom.base.text.sentences import plain
from bywhom.core.state import ClaimState
from bywhom.core.wiki.editing.sentences import Sentence, key_of_sentence, sentences_of
from bywhom.core.wiki.rendering.bundle import Bundle, File, digest_in, is_listing
from bywhom.core.wiki.rendering.page import told


class Written(msgspec.Struct):
    text: str
    section: str
    """Its key; or its words, if the person wrote those too."""


class Addition(msgspec.Struct):
    """It holds only the person's own words, since it may outlive an erasure."""

    audience: str
    page: str
    folder: str
    title: str
    sentences: list[Written]


class Difference(NamedTuple):
    addition: Addition
    removals: dict[str, list[str]]
    """For each claim that has lost sentences, their keys."""
    rest: list[str]
    """What is new, and cannot be a claim."""


def difference(bundle: Bundle, state: ClaimState, path: str, text: str) -> Difference:
    known, is_copy = _rendered_as(bundle, path, text)
    # The file may have been open in an editor since an earlier build, so what its footnotes name is ours too.
    labels = set(re.findall(r'(?:\[\^|"id": ")([0-9a-f]{8})\b', text))
    histories = state.histories.of(
        entry for label in labels for entry in state.index.with_prefix(label) if entry.kind == "claim"
    )
    ours = {one.key for history in histories for one in sentences_of(told(history))} | set(
        known.sentences if known else ()
    )
    now = list(sentences_of(text))
    new, keys = [one for one in now if one.key not in ours], {one.key for one in now}
    # With no record of a page that we wrote, all that is ours cannot be told from the person's.
    is_prose = bool(known.page and known.sentences) if known else not digest_in(text)
    said = [one for one in new if is_prose and one.section is not None]
    own = {plain(one.text) for one in new if one.text.startswith("#")}
    title = next((plain(one.text) for one in new if one.text.startswith("# ")), "" if known else Path(path).stem)
    page = known.page if known and not (is_copy and title) else ""
    written = [Written(mask(words), mask(at) if at in own else key_of_sentence(at)) for words, at in _grouped(said)]
    addition = Addition(
        bundle.root.name, page, *(("", "") if page else (path.rpartition("/")[0], mask(title))), written
    )
    used = {one.section for one in said} | ({title} if said and not page else set())
    rest = [one.text for one in new if one not in said and plain(one.text) not in used]
    rest = [one for one in rest if not re.match(r'digest:|generated:|\s+- \{"(?:id|by)"|\[\^[0-9a-f]{8}', one)]
    if not known or is_copy or is_listing(path):
        return Difference(addition, {}, rest)
    is_latest = digest_in(text) in ("", known.digest)
    ids = {id for key, id in known.sentences.items() if id and key not in keys and (is_latest or id[:8] in labels)}
    lost = {history.id: _lost(list(sentences_of(told(history))), keys) for history in state.histories.named(ids)}
    return Difference(addition, {id: gone for id, gone in lost.items() if gone}, rest)


def _rendered_as(bundle: Bundle, path: str, text: str) -> tuple[File | None, bool]:
    """What we wrote there, or what it was moved or copied from; and whether that is still in its place."""
    if known := bundle.record.files.get(path):
        return known, False
    named = re.search(r'(?m)^page: "?(\w+)', text)
    found = (
        (file, (bundle.root / at).exists())
        for at, file in bundle.record.files.items()
        if named and file.page == named[1]
    )
    return next(found, (None, False))


def _lost(had: list[Sentence], keys: set[str]) -> list[str]:
    """A table or code that was only changed is not taken off."""
    gone = [one for one in had if one.key not in keys]
    return [one.key for one in gone if one.section is not None or len(gone) == len(had)]


def _grouped(said: list[Sentence]) -> list[tuple[str, str]]:
    """Each with its section. A list is one claim, with the words that lead into it."""
    groups: list[tuple[str, str]] = []
    for before, one in zip([None, *said], said, strict=False):
        words = f"{one.lead or ''}{one.text}"
        goes_on = before and before.section == one.section and (before.lead is not None or before.text.endswith(":"))
        if goes_on and one.lead is not None:
            words = groups.pop()[0] + ("\n" if one.lead else " ") + words
        groups.append((words, one.section or ""))
    return groups
