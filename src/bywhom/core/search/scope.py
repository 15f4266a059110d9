"""The claims that bear on a path, or on the entities that a text names."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

from bywhom.base.text.scripts import is_unspaced
from bywhom.base.text.terms import STOP_WORDS, fold
from bywhom.core.state import ClaimHistory, ClaimState, EntityGroup
from bywhom.core.state.paths import governs, stems_above
from bywhom.storage.index import Entry
from bywhom.storage.ledger.bodies import DOCUMENT

# No more than this many claims of each way of being relevant are looked at, however large the store.
_MOST_CLAIMS = 120
# In characters of Chinese or Japanese.
_LONGEST_NAME = 10


def usable(
    state: ClaimState,
    pages: Iterable[list[ClaimHistory]],
    most: int = _MOST_CLAIMS,
    lessons: bool = True,
    lab: bool = False,
) -> list[ClaimHistory]:
    """The claims that an agent may be given. Equal claims are given as one. Only a lesson that bears on the work is,
    and the lab's dead ends only if they are asked for."""
    wanted = (one for one in chain.from_iterable(pages) if lab or not one.is_lab_dead_end)
    told = (one for one in wanted if not (one.is_naming or one.is_resolution))
    held = (one for one in told if state.is_relied_on(one) or (lessons and state.is_lesson(one)))
    reviewed = (
        one
        for one in held
        if not one.body.is_only_for_the_wiki and not (one.body.via == DOCUMENT and state.is_waiting(one))
    )
    return state.statuses.distinct(islice(reviewed, most))


def has_lessons(state: ClaimState) -> bool:
    return bool(next(state.lists.with_signs(["unchecked", "unconfirmed"], "~"), None))


def unscoped(state: ClaimState, pages: Iterable[list[Entry]]) -> Iterator[list[ClaimHistory]]:
    """The claims that name no path and no entity, and so hold everywhere."""
    for page in pages:
        yield state.histories.of(entry for entry in page if not (entry.body.paths or entry.body.names))


def governing(state: ClaimState, path: str) -> Iterator[list[ClaimHistory]]:
    """The claims with a path that covers this one or lies within it, the closest first, in any status."""
    for page in state.index.at_paths(stems_above(path), "" if path == "." else path):
        here = (entry for entry in page if any(governs(pattern, path) for pattern in entry.body.paths))
        yield state.histories.of(entry for entry in here if state.support.is_here(entry.body.repository))


def with_heirs(state: ClaimState, path: str) -> Iterator[list[ClaimHistory]]:
    """The claims that govern a path, each after its successors, which need not name the path again."""
    met: set[str] = set()
    for page in governing(state, path):
        met.update(history.id for history in page)
        found: list[ClaimHistory] = []
        for history in page:
            line = [history]
            for one in line:
                winners = {own.replaced_by or one.id for own in state.slots.of(one)}
                ids = winners.union(state.statuses.successors(one)) - met
                met |= ids
                line += [heir for heir in state.histories.named(sorted(ids)) if not heir.body.paths]
            found += reversed(line)
        yield found


def named_in(state: ClaimState, text: str) -> list[EntityGroup]:
    folded, unspaced = fold(text[:4000]), list[str]()
    if not folded.isascii():
        # In Chinese and Japanese a name may start and end anywhere.
        parts = [("".join(run), is_wide) for is_wide, run in groupby(folded, is_unspaced)]
        folded, unspaced = " ".join(run for run, _ in parts), [run for run, is_wide in parts if is_wide]
    words = [word.strip(".,;:!?()[]\"'¿¡«»").removesuffix("'s") for word in folded.split()]
    runs = {" ".join(words[n : n + size]) for size in (1, 2, 3, 4) for n in range(len(words))} - STOP_WORDS
    runs |= {run[n : n + size] for run in unspaced for n in range(len(run)) for size in range(2, _LONGEST_NAME + 1)}
    names = state.index.names(runs | {run.removesuffix("s") for run in runs}) if runs else []
    return state.naming.called(*names)
