"""What one turn of a conversation does to the one before it."""

from bywhom.base.text.terms import terms
from bywhom.nlp.english import cues
from bywhom.nlp.english.figures import find_figures
from bywhom.nlp.english.stems import stems


def turns_down(reply: str) -> bool:
    return bool(cues.REFUSAL.match(reply))


def revises(later: str, earlier: str) -> bool:
    """Whether a later turn changes what an earlier one said: its figure, or its matter, by name or as "it"."""
    if not cues.REVISION.search(later) or later.endswith("?"):
        return False
    said = {(figure.kind, figure.written) for figure in find_figures(earlier)}
    other = {f.kind for f in find_figures(later) if (f.kind, f.written) not in said} & {kind for kind, _ in said}
    shared = len(set(stems(later)) & set(stems(earlier)))
    return shared > 1 or (bool(other) and (shared > 0 or not {"it", "that"}.isdisjoint(terms(later))))
