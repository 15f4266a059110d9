"""A task, as its one YAML file and any overrides give it."""

import hashlib
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from bywhom.base.errors import Hint, InvalidInput, NotFound
from bywhom.lab.agents.runtimes import RUNTIMES
from bywhom.storage.ledger import check_audience

FILE = "task.yaml"
_Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")]
_Count = Annotated[int, Meta(ge=1, le=10**9)]
_SmallCount = Annotated[int, Meta(ge=1, le=100)]
_Positive = Annotated[float, Meta(gt=0, le=10**7)]
_NonNegative = Annotated[float, Meta(ge=0, le=10**12)]


class _Section(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Grader(_Section):
    python: str = ""
    command: str | list[str] = ""
    rubric: list[str] = []


class Member(_Section):
    runtime: str
    count: _SmallCount = 1
    model: str = ""
    role: str = ""
    command: str | list[str] = ""


class Heartbeat(_Section):
    name: _Name
    prompt: str = ""
    every: _Count | None = None
    plateau: _Count | None = None
    minutes: _Positive | None = None
    team: bool = False


class Bounds(_Section):
    score: float | None = None
    attempts: _Count | None = None
    minutes: _Positive | None = None
    cost: _Positive | None = None


class Cluster(_Section):
    address: str = ""
    cpus: Annotated[float, Meta(ge=0, le=10**4)] = 1
    gpus: Annotated[float, Meta(ge=0, le=10**4)] = 0
    wait: _NonNegative = 600


def _default_heartbeats() -> list[Heartbeat]:
    return [
        Heartbeat(name="reflect", every=3),
        Heartbeat(name="consolidate", every=20, team=True),
        Heartbeat(name="pivot", plateau=6),
        Heartbeat(name="challenge", plateau=25, team=True),
    ]


class Task(_Section):
    name: _Name
    description: str
    grader: str | Grader
    direction: Literal["maximize", "minimize"] = "maximize"
    measures: str = "score"
    seed: str = "seed"
    private: list[str] = []
    setup: list[str] = []
    timeout: _Positive = 300
    repeats: _SmallCount = 1
    noise: _NonNegative = 0
    graders: _SmallCount = 1
    executor: Literal["local", "ray"] = "local"
    ray: Cluster = msgspec.field(default_factory=Cluster)
    agents: list[Member] = []
    research: bool = False
    stagger: _NonNegative = 5
    stall: _Positive = 1200
    sandbox: bool = False
    heartbeats: list[Heartbeat] = msgspec.field(default_factory=_default_heartbeats)
    islands: _SmallCount = 1
    migrate: _Count = 25
    limits: Bounds = msgspec.field(default_factory=Bounds)
    audience: str = "team"

    @property
    def judge(self) -> Grader:
        return Grader(python=self.grader) if isinstance(self.grader, str) else self.grader

    @property
    def hidden(self) -> list[str]:
        """The private files, which include the grader's own."""
        return list(dict.fromkeys([*self.private, *filter(None, [self.judge.python.rpartition(":")[0]])]))

    @property
    def members(self) -> list[Member]:
        return [member for member in self.agents for _ in range(member.count)]

    def fingerprint(self, private: Path) -> str:
        """A hash of the grader and its private files. Scores are comparable only if it is the same."""
        digest = hashlib.sha256(msgspec.json.encode([self.judge, self.direction]))
        for path in sorted(path for path in private.rglob("*") if path.is_file() and "__pycache__" not in path.parts):
            with path.open("rb") as file:
                digest.update(bytes(path.relative_to(private)) + hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]


def load(place: Path, overrides: Mapping[str, Any]) -> tuple[Task, Path]:
    """Reads a task, and returns it with its folder. `place` is the task's file, or the folder that has it."""
    import yaml

    from bywhom.readers import decode

    path = place / FILE if place.is_dir() else place
    if not path.is_file():
        raise NotFound(f"there is no task at {path}", Hint("lab init", "{} makes one", "DIR"))
    folder = path.resolve().parent
    try:
        text = decode(path.read_bytes())
        data = yaml.safe_load(text)
        _require_unique_keys(yaml.compose(text, yaml.SafeLoader), set())
        if not isinstance(data, dict):
            raise InvalidInput("it must have at least a description and a grader")
        default_name = re.sub(r"[^A-Za-z0-9]+", "-", folder.name).strip("-")[:40] or "task"
        task = apply_overrides({"name": default_name, **data}, overrides)
        _require_files(task, folder)
    except (yaml.YAMLError, RecursionError) as error:
        fault = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise InvalidInput(f"{path} is not valid YAML: {fault}") from error
    except InvalidInput as error:
        raise error.about(str(path)) from None
    return task, folder


def apply_overrides(data: dict[str, Any], overrides: Mapping[str, Any]) -> Task:
    """Makes a task from its data and overrides. An override's key is like `limits.attempts` or `agents.0.model`."""
    for key, value in overrides.items():
        *parents, last = [int(part) if part.isdecimal() else part for part in key.split(".")]
        parent: Any = data
        try:
            for part in parents:
                parent = parent[part] if isinstance(part, int) else parent.setdefault(part, {})
            parent[last] = value
        except (LookupError, TypeError, AttributeError):
            raise InvalidInput(f"there is no {key} to set") from None
    try:
        task = msgspec.convert(data, Task, strict=False)
    except msgspec.ValidationError as error:
        fault, _, where = str(error).replace("`", "").partition(" - at $.")
        prefix = f"{where}: " if where else ""
        raise InvalidInput(f"{prefix}{fault[0].lower()}{fault[1:]}{_hint(fault, where)}") from error
    _validate(task)
    return task


def _require_unique_keys(node: Any, seen: set[int]) -> None:
    """Refuses a key that is given twice. PyYAML would silently keep the last."""
    if not node or node.id == "scalar" or id(node) in seen:
        return
    seen.add(id(node))
    keys = set()
    for key, _ in node.value if node.id == "mapping" else ():
        if key.value in keys:
            raise InvalidInput(f"{key.value} is given twice, the second time on line {key.start_mark.line + 1}")
        keys.add(key.value)
    for item in node.value:
        _require_unique_keys(item[1] if node.id == "mapping" else item, seen)


def _hint(fault: str, where: str) -> str:
    keys = [name for part in _Section.__subclasses__() for name in part.__struct_fields__]
    if where in ("direction", "executor"):
        return "; give maximize or minimize" if where == "direction" else "; give local or ray"
    near = get_close_matches(fault.rpartition(" ")[2], keys, 1) if "unknown field" in fault else []
    return f"; did you mean {near[0]}?" if near else ""


def _validate(task: Task) -> None:
    check_audience(task.audience)
    if sum(map(bool, msgspec.structs.astuple(task.judge))) != 1:
        raise InvalidInput("grader: give one of python, command and rubric")
    if task.judge.python and not re.fullmatch(r".+\.py:\w+", task.judge.python):
        raise InvalidInput("grader: write it like grader.py:grade, or give a command")
    for member in task.agents:
        if member.runtime not in RUNTIMES:
            raise InvalidInput(f"agents: {member.runtime!r} is not one of {', '.join(RUNTIMES)}")
        if bool(member.command) != (member.runtime == "command"):
            raise InvalidInput("agents: the runtime `command` takes a command, and no other does")
        if task.limits.cost and not RUNTIMES[member.runtime].tells_cost:
            raise InvalidInput(f"limits.cost: {member.runtime} does not report its cost; limit minutes or attempts")
    for beat in task.heartbeats:
        if [beat.every, beat.plateau, beat.minutes].count(None) != 2:
            raise InvalidInput(f"heartbeats: give {beat.name} one of every, plateau and minutes")
        if not beat.prompt and beat.name not in [one.name for one in _default_heartbeats()]:
            raise InvalidInput(f"heartbeats: {beat.name} needs a prompt")
    if task.islands > max(1, len(task.members)):
        raise InvalidInput("islands: there are more of them than agents")


def _require_files(task: Task, folder: Path) -> None:
    if not (folder / task.seed).is_dir():
        raise InvalidInput(f"seed: there is no folder at {folder / task.seed}; name the code to start from")
    for name in task.hidden:
        if Path(name).is_absolute() or ".." in Path(name).parts or not Path(name).parts or not (folder / name).exists():
            raise InvalidInput(f"private: there is no {name} within {folder}")
