"""What a language model costs, and what the check makes of its words."""

from dataclasses import dataclass

from bywhom.base.records.results import Answer, Hit


@dataclass(frozen=True)
class Usage:
    month: str
    model: str
    task: str
    requests: int
    tokens_in: int
    tokens_out: int
    cost: float | None
    """In US dollars. None if the price is unknown."""


@dataclass(frozen=True)
class Refusal:
    """Something that a model wrote, and the check stopped."""

    statement: str
    reason: str


@dataclass(frozen=True)
class CheckedAnswer:
    passages: list[Hit]
    answer: Answer | None
    """Made of the sentences that passed, if any did."""
    refused: list[Refusal]


@dataclass(frozen=True)
class Trial:
    model: str
    seconds: float
