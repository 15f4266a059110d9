"""The claims that bear on a path, or on the entities that a text names."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bywhom.base.text.terms import STOP_WORDS, fold
from bywhom.core.state import ClaimHistory, ClaimState, EntityGroup
from bywhom.core.state.paths import governs, stems_above

# No more than this many claims of each way of being relevant are looked at, however large the store.
_MOST_CLAIMS = 120


def usable(book: ClaimState, pages: Iterable[list[ClaimHistory]], most: int = _MOST_CLAIMS) -> list[ClaimHistory]:
    """Those that an agent may be given, each standing for its equals."""
    told = (life for life in chain.from_iterable(pages) if not any(change.is_naming for change in life.body.changes))
    lives = (
        life for life in told if not (life.body.is_only_for_the_wiki or life.is_resolution) and book.is_relied_on(life)
    )
    return list(dict.fromkeys(book.statuses.together(life)[0] for life in islice(lives, most)))


def governing(book: ClaimState, path: str) -> Iterator[list[ClaimHistory]]:
    """Those with a path that covers this one or lies within it, the closest first, in any status."""
    for page in book.index.at_paths(stems_above(path), "" if path == "." else path):
        here = (entry for entry in page if any(governs(pattern, path) for pattern in entry.body.paths))
        yield book.lives.of(entry for entry in here if book.support.is_here(entry.body.repository))


def with_heirs(book: ClaimState, path: str) -> Iterator[list[ClaimHistory]]:
    """Those that govern a path, each after any that have taken over from it, which need not name the path again."""
    met: set[str] = set()
    for page in governing(book, path):
        met.update(life.id for life in page)
        found: list[ClaimHistory] = []
        for life in page:
            line = [life]
            for one in line:
                ids = {*book.statuses.successors(one), *(bid.replaced_by or one.id for bid in book.slots.of(one))} - met
                met |= ids
                line += [heir for heir in book.lives.named(sorted(ids)) if not heir.body.paths]
            found += reversed(line)
        yield found


def named_in(book: ClaimState, text: str) -> list[EntityGroup]:
    words = [word.strip(".,;:!?()[]\"'").removesuffix("'s") for word in fold(text[:4000]).split()]
    runs = {" ".join(words[n : n + size]) for size in (1, 2, 3, 4) for n in range(len(words))} - STOP_WORDS
    names = book.index.names(runs | {run.removesuffix("s") for run in runs}) if runs else []
    return [group for name in names for group in book.naming.candidates(("", name))]
