"""A small invented team, to show what bywhom does."""

import json
import tempfile
from dataclasses import dataclass
from importlib.resources import files

from bywhom.api import connect
from bywhom.base.records import Answer, Progress, Verdict

_QUESTIONS = ("Why did we leave Redis?", "How long do customers have to ask for a refund?", "Who is our insurer?")
_CLAIMS = (
    ("The Aurora contract is signed.", "aurora-contract.md"),
    ("Aurora would supply 400 locks.", "aurora-contract.md"),
)


@dataclass(frozen=True)
class Asked:
    question: str
    answer: Answer


@dataclass(frozen=True)
class Checked:
    statement: str
    against: str
    verdict: Verdict


@dataclass(frozen=True)
class Demo:
    store: str | None
    sources: int
    questions: list[Asked]
    claims: list[Checked]


def run_demo(store: str | None = None, progress: Progress | None = None) -> Demo:
    """Runs the demo in `store`, or in a temporary store if none is named."""
    team = {file.name: file.read_text(encoding="utf-8") for file in (files(__name__) / "team").iterdir()}
    with (
        tempfile.TemporaryDirectory(prefix="bywhom-demo-") as scratch,
        connect.open(store or scratch, create=True, progress=progress) as sample,
    ):
        for name, text in sorted(team.items()):
            if name.endswith(".json"):
                sample.add_conversation(**json.loads(text), origin=f"demo:{name}")
            else:
                sample.add_text(text, origin=f"demo:{name}")
        questions = [Asked(question, sample.ask(question)) for question in _QUESTIONS]
        claims = [Checked(statement, name, sample.check(statement, team[name])) for statement, name in _CLAIMS]
    return Demo(store, len(team), questions, claims)
