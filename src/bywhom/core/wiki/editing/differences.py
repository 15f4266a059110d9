"""What a person has changed in one file."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from bywhom.base.text.markup import plain
from bywhom.base.text.secrets import mask
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.wiki.editing.positions import moved_claims, neighbours
from bywhom.core.wiki.editing.sentences import Sentence, key_of_sentence, sentences_of
from bywhom.core.wiki.rendering.bundle import Bundle, File, digest_in, is_listing
from bywhom.core.wiki.rendering.page import claim_markdown
from bywhom.nlp.units import COLONS


class Written(msgspec.Struct):
    text: str
    section: str
    """The heading's key, or its words if the person wrote those too."""
    claim: str = ""
    """In place of a text, a claim that was moved or pasted here."""
    after: str | None = None
    """The claim that it follows, or nothing at the top of the page."""
    beside: str = ""
    """The nearest claim under the same heading."""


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
    is_latest = digest_in(text) in ("", known.digest if known else "")
    before = known.sentences if known and page else {}
    can_tell = is_latest and is_prose and not is_copy
    moved = moved_claims(before, now) | _pasted(histories, before, keys) if can_tell else {}
    written = _written(now, set(said), own, before, moved)
    if page:
        addition = Addition(bundle.root.name, page, "", "", written)
    else:
        addition = Addition(bundle.root.name, "", path.rpartition("/")[0], mask(title), written)
    used = {one.section for one in now if one in said or one.key in moved} | (
        {title} if written and not page else set()
    )
    rest = [one.text for one in new if one not in said and plain(one.text) not in used]
    rest = [one for one in rest if not re.match(r'digest:|generated:|\s+- \{"(?:id|by)"|\[\^[0-9a-f]{8}', one)]
    if not known or is_copy or is_listing(path):
        return Difference(addition, {}, rest)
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


def _pasted(named: list[ClaimHistory], before: dict[str, str], keys: set[str]) -> dict[str, str]:
    """Of the claims that the file's footnotes name, those that came whole from another page, by their keys."""
    own = {history.id: {one.key for one in sentences_of(claim_markdown(history))} for history in named}
    return {key: id for id, its in own.items() if its <= keys and not its <= before.keys() for key in its - set(before)}


def _written(
    now: list[Sentence], said: set[Sentence], headings: set[str], before: dict[str, str], moved: dict[str, str]
) -> list[Written]:
    """Each new claim's text, and each moved claim. A list is one claim, with the words that lead into it."""
    found: list[Written] = []
    near, section = neighbours(now, {key: id for key, id in before.items() if key not in moved}), ""
    for last, one, (after, beside) in zip([None, *now], now, near, strict=False):
        section = section if one.section is None else one.section
        at = mask(section) if section in headings else key_of_sentence(section)
        if one in said:
            words = f"{one.lead or ''}{one.text}"
            if one.lead is not None and last and last in said and (last.lead is not None or last.text.endswith(COLONS)):
                found[-1].text += ("\n" if one.lead else " ") + words
            else:
                found.append(Written(words, at, "", after, beside))
        elif (id := moved.get(one.key)) and all(other.claim != id for other in found):
            found.append(Written("", at, id, after, beside))
    return [replace(one, text=mask(one.text)) for one in found]
