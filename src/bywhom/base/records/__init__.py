"""The values that every other layer passes around: frozen dataclasses, with no I/O."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from bywhom.base.lazy import lazy_exports

if TYPE_CHECKING:
    from bywhom.base.records.claims import *
    from bywhom.base.records.contents import *
    from bywhom.base.records.entities import *
    from bywhom.base.records.limits import *
    from bywhom.base.records.results import *
    from bywhom.base.records.sources import *
else:
    __getattr__ = lazy_exports(__name__, "sources", "claims", "contents", "entities", "results", "limits")

Progress = Callable[[str, int, int], None]
"""Told of long work: the step's name, how much is done, and the total."""
Location = str | os.PathLike[str]


def no_progress(step: str, done: int, total: int) -> None:
    """The `Progress` of a caller who gave none."""
