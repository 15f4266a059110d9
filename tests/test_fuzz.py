"""Replays what the fuzzers have found, and the sound inputs from which they start."""

import pytest
from fuzz.seeds import SEEDS
from fuzz.targets import TARGETS
from support.helpers import DATA


@pytest.mark.parametrize("find", sorted(DATA.glob("finds/*/*")), ids=lambda path: f"{path.parent.name}-{path.name}")
def test_what_once_broke_a_parser_is_now_read_or_refused(find):
    TARGETS[find.parent.name](find.read_bytes())


@pytest.mark.parametrize("name", TARGETS)
def test_each_target_holds_for_its_first_seeds(name):
    seeds = [seed.encode() if isinstance(seed, str) else seed for seed in list(SEEDS[name]())[:3]]
    assert [TARGETS[name](seed) for seed in seeds] == [True] * 3
