"""Watches folders by polling. An unchanged file costs one stat, and this works on any file system."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bywhom.base.errors import InvalidInput
from bywhom.base.records import AddReport

# However large the folders, polling takes at most one part in this many of the time.
_REST = 10


def watching(
    add: Callable[[], AddReport], folders: Sequence[str | os.PathLike[str]], interval: float
) -> Iterator[AddReport]:
    if invalid := [folder for folder in folders if not os.path.isdir(os.path.expanduser(folder))]:  # noqa: PTH111, PTH112
        raise InvalidInput(f"{invalid[0]} is not a folder; only folders can be watched")
    report = add()
    yield report
    while True:
        time.sleep(interval)
        began, earlier, report = time.monotonic(), report, add()
        if report.changed or set(report.failed) - set(earlier.failed):
            yield replace(report, skipped=[one for one in report.skipped if one not in earlier.skipped])
        else:
            time.sleep(max(0.0, _REST * (time.monotonic() - began) - interval))
