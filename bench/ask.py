"""A warm `ask` beside that of an earlier commit, on the same documents: `ask.py DATA [COMMIT]`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import PIPE

ROOT = Path(__file__).parent.parent
RELEASE, WARM_UP, MOST_QUESTIONS = "380a251", 1, 20


def serve(documents):
    """Answers each line of standard input with the seconds that asking it took."""
    import bywhom

    with tempfile.TemporaryDirectory() as folder, bywhom.open(folder, create=True) as memory:
        memory.add(documents)
        for question in sys.stdin:
            began = time.perf_counter()
            memory.ask(question.strip())
            print(time.perf_counter() - began, flush=True)


def timed(side, question):
    print(question, file=side.stdin, flush=True)
    return float(side.stdout.readline())


def compare(documents, sources):
    """The sides take turns at each question, so that a slow minute slows both."""
    questions = [json.loads(line)["question"] for line in documents.with_suffix(".jsonl").read_bytes().splitlines()]
    questions = questions[:: max(1, len(questions) // MOST_QUESTIONS)]
    command, pipes = [sys.executable, __file__, "--serve", documents], {"stdin": PIPE, "stdout": PIPE, "text": True}
    sides = [subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(source)}, **pipes) for source in sources]
    warming = ["Is the office open on Monday?", *questions[:WARM_UP]]
    seconds = [[timed(side, question) for side in sides] for question in [*warming, *questions]][len(warming) :]
    for side in sides:
        side.communicate()
    for name, average in (("median", statistics.median), ("mean", statistics.mean)):
        now, before = map(average, zip(*seconds, strict=True))
        print(f"{documents.name}, {name}: {now * 1000:.0f} ms, against {before * 1000:.0f} ms: {now / before:.2f}")


def main(data, commit=RELEASE):
    with tempfile.TemporaryDirectory() as earlier:
        packed = subprocess.run(["git", "-C", ROOT, "archive", commit, "src"], check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", earlier], input=packed, check=True)
        for documents in [Path(data, "ask", "decisions"), *sorted(Path(data).glob("team/*/"))]:
            compare(documents, [ROOT / "src", Path(earlier, "src")])


if __name__ == "__main__":
    serve(sys.argv[2]) if sys.argv[1] == "--serve" else main(*sys.argv[1:])
