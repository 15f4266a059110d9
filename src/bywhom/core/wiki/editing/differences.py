"""What a person has changed in one file."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from bywhom.base.text.markup import plain
from bywhom.base.text.secrets import mask
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.wiki.editing.sentences import Sentence, key_of_sentence, sentences_of
from bywhom.core.wiki.rendering.bundle import Bundle, File, digest_in, is_listing
from bywhom.core.wiki.rendering.page import claim_markdown


class Written(msgspec.Struct):
    text: str
    section: str
    """The heading's key, or its words if the person wrote those too."""


class Addition(msgspec.Struct):
    """Sentences added to one page. It holds only the person's own words, since it may outlive an erasure."""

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
    known, is_copy = _original_file(bundle, path, text)
    # The file may have been open in an editor since an earlier build, so what its footnotes name is ours too.
    labels = set(re.findall(r'(?:\[\^|"id": ")([0-9a-f]{8})\b', text))
    histories = state.histories.of(entry for label in labels for entry in state.index.with_prefix(label))
    ours = {one.key for history in histories for one in sentences_of(claim_markdown(history))}
    ours.update(known.sentences if known else ())
    now = list(sentences_of(text))
    new, keys = [one for one in now if one.key not in ours], {one.key for one in now}
    # With no record of a page that we wrote, all that is ours cannot be told from the person's.
    is_prose = bool(known.page and known.sentences) if known else not digest_in(text)
    said = [one for one in new if is_prose and one.section is not None]
    own = {plain(one.text) for one in new if one.text.startswith("#")}
    title = next((plain(one.text) for one in new if one.text.startswith("# ")), "" if known else Path(path).stem)
    page = known.page if known and not (is_copy and title) else ""
    written = [Written(mask(words), mask(at) if at in own else key_of_sentence(at)) for words, at in _grouped(said)]
    if page:
        addition = Addition(bundle.root.name, page, "", "", written)
    else:
        addition = Addition(bundle.root.name, "", path.rpartition("/")[0], mask(title), written)
    used = {one.section for one in said} | ({title} if said and not page else set())
    rest = [one.text for one in new if one not in said and plain(one.text) not in used]
    rest = [one for one in rest if not re.match(r'digest:|generated:|\s+- \{"(?:id|by)"|\[\^[0-9a-f]{8}', one)]
    if not known or is_copy or is_listing(path):
        return Difference(addition, {}, rest)
    is_latest = digest_in(text) in ("", known.digest)
    ids = {id for key, id in known.sentences.items() if id and key not in keys and (is_latest or id[:8] in labels)}
    lost = {history.id: _removed_keys(history, keys) for history in state.histories.named(ids)}
    return Difference(addition, {id: gone for id, gone in lost.items() if gone}, rest)


def _original_file(bundle: Bundle, path: str, text: str) -> tuple[File | None, bool]:
    """The file that we wrote at this path, or that this one was moved or copied from; and whether it is a copy."""
    if known := bundle.manifest.files.get(path):
        return known, False
    named = re.search(r'(?m)^page: "?(\w+)', text)
    for other_path, file in bundle.manifest.files.items():
        if named and file.page == named[1]:
            return file, (bundle.root / other_path).exists()
    return None, False


def _removed_keys(history: ClaimHistory, keys: set[str]) -> list[str]:
    """The keys of a claim's sentences that are gone. A table or code that was only changed does not count."""
    had = list(sentences_of(claim_markdown(history)))
    gone = [one for one in had if one.key not in keys]
    return [one.key for one in gone if one.section is not None or len(gone) == len(had)]


def _grouped(said: list[Sentence]) -> list[tuple[str, str]]:
    """Each new claim's text, with its section. A list is one claim, with the words that lead into it."""
    groups: list[tuple[str, str]] = []
    for before, one in zip([None, *said], said, strict=False):
        words = f"{one.lead or ''}{one.text}"
        goes_on = before and before.section == one.section and (before.lead is not None or before.text.endswith(":"))
        if goes_on and one.lead is not None:
            words = groups.pop()[0] + ("\n" if one.lead else " ") + words
        groups.append((words, one.section or ""))
    return groups
