"""Finds unplaced pages that share a name, and are more like each other than like the rest of the wiki."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote

from bywhom.base.records.areas import Area
from bywhom.base.text.scripts import UNSPACED_LANGUAGES
from bywhom.core.store.store import Store
from bywhom.core.wiki.areas.profiles import NEIGHBOURS, Profile, is_content_word, profiles
from bywhom.core.wiki.filing.folders import USUAL_FOLDERS, Router, is_placed_by_hand
from bywhom.core.wiki.layout import slug
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.nlp.wording import words_in
from bywhom.storage.index.lists import ClaimLists

_FEWEST_PAGES, _LONGEST_PHRASE, _KEY_WORDS = 4, 3, 20
_LARGEST_SHARE = 2 / 3
_Names = Callable[[Profile], Iterator[tuple[str, str]]]
"""Gives the names that a page could go under, each as a key and as it is written."""


@dataclass(frozen=True)
class _Ground:
    """One thing that pages may share."""

    names: _Names
    reason: str
    cohesion: float
    """The least that the pages must have."""
    is_exact: bool = False
    """Whether the pages that have the name are the area, with none added or left out."""


def proposed_areas(store: Store, page_claims: PageClaims) -> list[Area]:
    """Cached until the pages next change, since the web app asks on every visit."""
    index, key = ClaimLists(store.index.database, (page_claims.audience,)), f"{page_claims.audience}/areas"
    edition = index.edition("page", "folder", "placement", "retraction", "erasure")
    if not (kept := store.layouts.get(key)) or kept[0] != edition:
        kept = store.layouts[key] = edition, _propose(page_claims, Router(store, page_claims).is_open)
    return list(kept[1])


def _propose(page_claims: PageClaims, is_open: Callable[[str], bool]) -> list[Area]:
    every, areas = profiles(page_claims), list[Area]()
    usual = [one for one in every if one.page.folder in USUAL_FOLDERS.values()]
    left = [one for one in usual if not is_placed_by_hand(page_claims, one.page)]

    def is_free(name: str) -> bool:
        return is_open(path := slug(name)) and path not in (*USUAL_FOLDERS.values(), *(one.folder for one in areas))

    for ground in _GROUNDS:
        while best := max(_candidates(ground, every, left, is_free), key=lambda found: found[0], default=None):
            _, name, members = best
            pages = sorted((one.page for one in members), key=lambda page: page.path)
            id = hashlib.sha256(" ".join(sorted(page.id for page in pages)).encode()).hexdigest()[:8]
            areas.append(Area(id, slug(name), ground.reason.format(name), pages))
            left = [one for one in left if one not in members]
    return areas


def _candidates(
    ground: _Ground, every: list[Profile], left: list[Profile], is_free: Callable[[str], bool]
) -> Iterator[tuple[tuple[float, int], str, set[Profile]]]:
    """Each name that would do, with its rank and its pages."""
    named: dict[str, dict[Profile, str]] = {}
    for one in every:
        for key, name in ground.names(one):
            named.setdefault(key, {}).setdefault(one, name)
    unplaced = set(left)
    for key, holders in named.items():
        members = holders.keys() & unplaced
        if not ground.is_exact:
            members = {one for one in members if members.intersection(one.neighbours)}
        # A name says little of these pages if most that have it are elsewhere, or if most of the wiki has it.
        if len(members) < max(_FEWEST_PAGES, len(holders) / 2) or len(holders) > _LARGEST_SHARE * len(every):
            continue
        [(name, _)] = Counter(holders.values()).most_common(1)
        whole = members if ground.is_exact else members | _drawn_to(members, key, left)
        if len(whole) < len(every) and (cohesion := _cohesion(whole, len(every))) >= ground.cohesion and is_free(name):
            yield (cohesion * len(members) ** 2 / len(holders), len(name.split())), name, whole


def _drawn_to(members: set[Profile], key: str, left: list[Profile]) -> set[Profile]:
    """The pages that use the name too, and have most of their neighbours among the members."""
    using = (one for one in left if one.weights.keys() >= set(key.split()))
    return {one for one in using if len(members.intersection(one.neighbours)) > NEIGHBOURS / 2}


def _cohesion(members: set[Profile], total: int) -> float:
    """1 if all the members' neighbours are members, and 0 if no more of them are than chance would have it."""
    inside = sum(other in members for one in members for other in one.neighbours) / (NEIGHBOURS * len(members))
    chance = (len(members) - 1) / (total - 1)
    return (inside - chance) / (1 - chance)


def _directory_names(one: Profile) -> Iterator[tuple[str, str]]:
    for directory in one.directories:
        name = unquote(re.split("[/:]", directory)[-2])
        if any(map(str.isalpha, name)):
            yield directory, name


def _title_phrases(one: Profile) -> Iterator[tuple[str, str]]:
    for part in re.split(r"[^\w\s'’-]|\s-\s", one.page.title):
        words = words_in(part) if one.language in UNSPACED_LANGUAGES else re.findall(r"[\w'’]+", part)
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
                folded = [word.casefold() for word in words[start:end]]
                if is_content_word(folded[0], one.language) and is_content_word(folded[-1], one.language):
                    yield " ".join(map(one.stem, folded)), " ".join(words[start:end])


def _key_words(one: Profile) -> Iterator[tuple[str, str]]:
    keys = set(islice(one.weights, _KEY_WORDS))
    # Two kana are a piece of a word.
    words = (word for word, _ in Counter(one.words).most_common() if not re.search("[\u3040-\u30ff]", word))
    return ((one.stem(word), word) for word in words if one.stem(word) in keys)


# The surest first. People have already put a directory's files together, so less is asked of those.
_GROUNDS = (
    _Ground(_directory_names, "Their sources are kept under “{}”", cohesion=0.25, is_exact=True),
    _Ground(_title_phrases, "They are alike, and their titles speak of “{}”", cohesion=0.5),
    _Ground(_key_words, "They are alike, and they speak of “{}”", cohesion=0.5),
)
