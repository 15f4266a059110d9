"""The model-labelled projects for the prompt hook: their decisions, and prompts on which one bears or none does."""

import msgspec

from evals import labelled
from evals.corpora import HERE

# Nothing is fitted or chosen on these, which are only scored.
HELD_OUT = ["apps-and-tools", "web-products"]
FITTING = sorted({path.stem for path in (HERE / "prompts").glob("*.jsonl")}.difference(HELD_OUT))


class Decision(msgspec.Struct):
    title: str
    reason: str
    prompts: list[str]


class Project(msgspec.Struct):
    decisions: list[Decision]
    unrelated: list[str]
    language: str = "en"

    @property
    def prompts(self) -> list[tuple[str, Decision | None]]:
        borne_on = [(prompt, decision) for decision in self.decisions for prompt in decision.prompts]
        return borne_on + [(prompt, None) for prompt in self.unrelated]

    @property
    def texts(self) -> list[str]:
        """Its decisions, and then its prompts."""
        return [f"{one.title} {one.reason}" for one in self.decisions] + [prompt for prompt, _ in self.prompts]


def projects_of(names: list[str], languages: bool = False) -> list[Project]:
    decoder, folder = msgspec.json.Decoder(Project), labelled.folder("prompts", languages)
    return [one for name in names for one in decoder.decode_lines((folder / f"{name}.jsonl").read_bytes())]
