"""How many of a real, very small language model's sentences the check stops: `language_model.py DATA [COUNT]`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import bywhom
from bywhom.core.ask.prose import Prose
from bywhom.core.wiki.filing.proposing import Proposer

HERE, MODEL = Path(__file__).parent, "HuggingFaceTB/SmolLM2-135M-Instruct"
SERVER = [os.environ.get("PEER_PYTHON") or HERE / ".peers/bin/python", HERE / "side_language_model.py", MODEL]


def filing(memory, records):
    memory.add(*records)
    verdicts, checked = [], Proposer.checked

    def counting(self, proposals):
        drafts = checked(self, proposals)
        verdicts.append((len(proposals) - len(drafts), len(proposals)))
        return drafts

    with mock.patch.object(Proposer, "checked", counting):
        done = memory.wiki.build()
    passed = [claim for claim in memory.claims() if claim.statement != claim.citations[0].quote]
    for one in done.refused:
        print(f"  stopped: {one.statement[:150]!r} ({one.reason[:80]})")
    for claim in passed:
        print(f"  reworded: {claim.statement!r}")
    stopped, asked = map(sum, zip(*verdicts, strict=True))
    print(f"filing {len(records)} records: {stopped} of {asked} claims stopped; {len(done.failed)} failed", flush=True)


def answering(memory, questions):
    passed, support = [], Prose._support

    def counting(*arguments):
        passed.append(found := support(*arguments))
        return found

    with mock.patch.object(Prose, "_support", counting):
        answers = [memory.ask(question) for question in questions]
    for question, answer in zip(questions, answers, strict=True):
        print(f"  {'written' if answer.written else 'quoted' if answer.answered else 'refused'}: {question}")
        if answer.written:
            print(f"    {answer.text}")
    written = sum(answer.written for answer in answers)
    print(f"{len(questions)} questions: {passed.count(None)} of {len(passed)} sentences stopped; {written} written")


if __name__ == "__main__":
    data, count = Path(sys.argv[1], "ask"), int(sys.argv[2]) if sys.argv[2:] else 12
    with tempfile.TemporaryDirectory() as name, subprocess.Popen(SERVER, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
            os.environ.update(BYWHOM_HOME=f"{name}/home", BYWHOM_LLM_MODEL=f"compatible:{MODEL}", BYWHOM_LLM_URL=url)
            with bywhom.open(Path(name, "store"), create=True) as memory:
                filing(memory, sorted((data / "decisions").iterdir())[:count])
                memory.add(data / "decisions")
                lines = (data / "decisions.jsonl").read_text(encoding="utf-8").splitlines()
                answering(memory, [json.loads(line)["question"] for line in lines[:count]])
        finally:
            server.terminate()
