"""What one turn of a conversation does to the one before it. evals/fit_turns.py fits the weights of the words."""

from pathlib import Path

from bywhom.base.text.terms import terms
from bywhom.nlp.english.figures import find_figures
from bywhom.nlp.english.word_model import kinds_of, load
from bywhom.nlp.stems import stems

WEIGHTS = Path(__file__).with_name("turns.json")
ACTS = ("refusal", "revision", "proposal", "other")
# In characters, as long as the longest examples. What a longer turn does shows at its start.
_OPENING = 120


def act_of(turn: str) -> str:
    """One of `ACTS`."""
    shares = kinds_of(marked(turn), WEIGHTS)
    return next((act for act, bar in load(WEIGHTS)["bars"].items() if shares[act] >= bar), "other")


def marked(turn: str) -> str:
    """With a word before it, so that its first word is a cue of its own: "no" within a turn means little."""
    return f"turn {turn[:_OPENING]}"


def turns_down(reply: str) -> bool:
    return act_of(reply) == "refusal"


def amends(turn: str) -> bool:
    """Whether it takes back or changes something that was said before."""
    return not turn.endswith("?") and act_of(turn) == "revision"


def revises(later: str, earlier: str) -> bool:
    """Whether a later turn changes what an earlier one said: its figure, or its matter, by name or as "it"."""
    if not amends(later):
        return False
    said = {(figure.kind, figure.written) for figure in find_figures(earlier)}
    other = {f.kind for f in find_figures(later) if (f.kind, f.written) not in said} & {kind for kind, _ in said}
    shared = len(set(stems(later)) & set(stems(earlier)))
    return shared > 1 or (bool(other) and (shared > 0 or not {"it", "that"}.isdisjoint(terms(later))))
