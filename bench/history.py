"""`init` on repositories of 2,000 and of 20,000 commits, and again with nothing changed.

python bench/history.py
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORDS = """cache queue retry login token export report search upload billing invoice mail page index schema config
    timeout session worker parser logging metrics layout printer label order stock refund payment account""".split()
VERBS = "Add Fix Remove Rename Speed_up Document Test Simplify Validate Handle".split()


def repository(folder: Path, count: int) -> None:
    """Each commit changes two source files, and one in ten also a document."""
    chance, stream = random.Random(count), []
    for n in range(count):
        one, other, third = chance.sample(WORDS, 3)
        message = (
            f"{chance.choice(VERBS).replace('_', ' ')} the {one} of the {other}\n\nThe {third} needed it (#{n}).\n"
        )
        author = f"Person {chance.randrange(25)} <p@example.com> {1_600_000_000 + 3600 * n} +0000"
        stream.append(f"commit refs/heads/main\ncommitter {author}\ndata {len(message)}\n{message}")
        files = {f"src/{one}/{name}.py": f"VERSION = {n}\n" for name in (other, third)}
        files |= {f"docs/{one}.md": f"# The {one}\n\n{message}"} if n % 10 == 0 else {}
        stream += (f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="".join(stream).encode(), check=True)
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=folder, check=True)


def seconds_of_init(folder: Path) -> float:
    environment = {**os.environ, "BYWHOM_HOME": str(folder.parent / "home"), "BYWHOM_ACTOR": "bench"}
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "bywhom", "init"], cwd=folder, env=environment, capture_output=True, check=True
    )
    return time.perf_counter() - began


def main() -> None:
    first = {}
    for count in (2000, 20_000):
        with tempfile.TemporaryDirectory() as scratch:
            repository(folder := Path(scratch, "project"), count)
            first[count], again = seconds_of_init(folder), seconds_of_init(folder)
        print(f"{count:,} commits: {first[count]:.1f} s; again {again:.2f} s, {again / first[count]:.3f} of the first")
    print(f"ten times the commits take {first[20_000] / first[2000]:.1f} times as long")


if __name__ == "__main__":
    main()
