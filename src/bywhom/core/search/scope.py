"""The claims that bear on a path, or on the entities that a text names."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bywhom.base.text.terms import STOP_WORDS, fold
from bywhom.core.state import ClaimHistory, ClaimState, EntityGroup
from bywhom.core.state.paths import governs, stems_above

# No more than this many claims of each way of being relevant are looked at, however large the store.
_MOST_CLAIMS = 120


def usable(state: ClaimState, pages: Iterable[list[ClaimHistory]], most: int = _MOST_CLAIMS) -> list[ClaimHistory]:
    """Those that an agent may be given, each standing for its equals."""
    told = (
        history
        for history in chain.from_iterable(pages)
        if not any(change.is_naming for change in history.body.changes)
    )
    histories = (
        history
        for history in told
        if not (history.body.is_only_for_the_wiki or history.is_resolution) and state.is_relied_on(history)
    )
    return list(dict.fromkeys(state.statuses.together(history)[0] for history in islice(histories, most)))


def governing(state: ClaimState, path: str) -> Iterator[list[ClaimHistory]]:
    """Those with a path that covers this one or lies within it, the closest first, in any status."""
    for page in state.index.at_paths(stems_above(path), "" if path == "." else path):
        here = (entry for entry in page if any(governs(pattern, path) for pattern in entry.body.paths))
        yield state.histories.of(entry for entry in here if state.support.is_here(entry.body.repository))


def with_heirs(state: ClaimState, path: str) -> Iterator[list[ClaimHistory]]:
    """Those that govern a path, each after any that have taken over from it, which need not name the path again."""
    met: set[str] = set()
    for page in governing(state, path):
        met.update(history.id for history in page)
        found: list[ClaimHistory] = []
        for history in page:
            line = [history]
            for one in line:
                ids = {
                    *state.statuses.successors(one),
                    *(slot_change.replaced_by or one.id for slot_change in state.slots.of(one)),
                } - met
                met |= ids
                line += [heir for heir in state.histories.named(sorted(ids)) if not heir.body.paths]
            found += reversed(line)
        yield found


def named_in(state: ClaimState, text: str) -> list[EntityGroup]:
    words = [word.strip(".,;:!?()[]\"'").removesuffix("'s") for word in fold(text[:4000]).split()]
    runs = {" ".join(words[n : n + size]) for size in (1, 2, 3, 4) for n in range(len(words))} - STOP_WORDS
    names = state.index.names(runs | {run.removesuffix("s") for run in runs}) if runs else []
    return [group for name in names for group in state.naming.candidates(("", name))]
