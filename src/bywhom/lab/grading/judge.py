"""A grader that has a language model mark a checkout's text against a rubric. It is run as a command."""

import json
import sys
from pathlib import Path

import msgspec

from bywhom.base.errors import BywhomError
from bywhom.base.files import FolderFiles
from bywhom.base.settings import Settings
from bywhom.base.text.secrets import mask
from bywhom.nlp.llm import LanguageModel

_MOST_CHARACTERS = 60_000


class _Mark(msgspec.Struct):
    met: bool
    reason: str = ""


class _Marks(msgspec.Struct):
    marks: list[_Mark]


def judge(store: Path, description: str, rubric: list[str]) -> object:
    """The score is the share of criteria that are met. A string is returned if the grader itself fails."""
    if not (settings := Settings(store))["llm.model"]:
        return "a rubric needs a language model; `bywhom config llm.model` sets one"
    files = {}
    for path in sorted(Path().rglob("*")):
        if path.is_file() and not path.is_symlink() and b"\0" not in (content := path.read_bytes()):
            files[str(path)] = mask(content.decode(errors="replace"))
    if sum(map(len, files.values())) > _MOST_CHARACTERS:
        return {"score": None, "feedback": f"The files have over {_MOST_CHARACTERS:,} characters."}
    try:
        request = {"task": description, "criteria": rubric, "files": files}
        marks = LanguageModel(settings, FolderFiles(store)).reply("judge", request, _Marks).marks
    except BywhomError as error:
        return str(error)
    if len(marks) != len(rubric):
        return f"the model gave {len(marks)} marks for {len(rubric)} criteria"
    return {
        "score": sum(mark.met for mark in marks) / len(marks),
        "scores": {f"criterion {n}": int(mark.met) for n, mark in enumerate(marks, start=1)},
        "feedback": "\n".join(f"{n}: {mark.reason}" for n, mark in enumerate(marks, start=1) if not mark.met),
    }


if __name__ == "__main__":
    print(json.dumps(judge(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])))
