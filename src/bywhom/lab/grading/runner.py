"""Calls a Python grader, in a process of its own: `runner.py FILE NAME RESULT`. It imports nothing of bywhom."""

import importlib.util
import json
import sys
from pathlib import Path


def main(file: str, name: str, result: str) -> None:
    """Until the grader has loaded, `result` holds an error, so that a failure to load is not blamed on the attempt."""
    Path(result).write_text("the grader could not be loaded", encoding="ascii")
    sys.path.insert(0, str(Path(file).parent))
    spec = importlib.util.spec_from_file_location(Path(file).stem, file)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    grader = getattr(module, name)
    grade = grader().grade if isinstance(grader, type) else grader
    Path(result).write_bytes(b"")
    # numpy's numbers are not JSON's.
    text = json.dumps(grade(Path.cwd()), default=lambda one: float(one) if hasattr(one, "__float__") else repr(one))
    Path(result).write_text(text, encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
