"""Finds the decisions in force that a new one may be meant to replace. Only its author can say that it is."""

import json
from functools import cache
from pathlib import Path

from bywhom.base.records import Claim
from bywhom.base.records.claims import DECISION
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.topics import likeness, nearest, word_vectors
from bywhom.core.search.scope import governing
from bywhom.core.state import ClaimHistory, ClaimState

WEIGHTS = Path(__file__).with_name("replacing.json")
_LOOKED_AT, _MOST_OFFERED = 20, 3


def may_replace(state: ClaimState, new: Claim) -> list[str]:
    """The ids of those on the same subject, or that govern the very same path. The most alike first."""
    if new.kind != DECISION or new.supersedes:
        return []
    vectors = word_vectors()
    # The words' vectors are English ones, so in another language only a path tells.
    topic = vectors.topic(new.statement) if evident_language(new.statement) == ENGLISH else b""
    near = state.in_force(state.index.numbered(nearest(topic, state.index.topics(), _LOOKED_AT)))
    there = (one for path in new.paths for one in next(governing(state, path), []) if path in one.body.paths)
    placed = state.in_force(one.entry for one in there)
    rivals = [one for one in dict.fromkeys([*near, *placed]) if _is_rival(state, one, new)]
    alike = {one: likeness(topic, vectors.topic(one.statement)) for one in rivals}
    found = [one for one in rivals if one in placed or alike[one] >= _bar()]
    return [one.id for one in sorted(found, key=lambda one: -alike[one])[:_MOST_OFFERED]]


def _is_rival(state: ClaimState, old: ClaimHistory, new: Claim) -> bool:
    is_other = old.body.kind == DECISION and old.statement != new.statement and old.audience == new.audience
    is_earlier = (old.date or "") <= (new.date or "~")
    return is_other and is_earlier and not (old.is_naming or old.is_resolution) and state.is_relied_on(old)


@cache
def _bar() -> float:
    return float(json.loads(WEIGHTS.read_bytes())["bar"])
