"""Layer 4, for a statement that has the evidence's words and gives them to the wrong thing."""

import re
from itertools import combinations

from bywhom.base.text.terms import STOP_WORDS
from bywhom.core.check.blind_spots import Doubt, Support
from bywhom.core.check.exact import agrees, rivals, stated_figures
from bywhom.nlp.english.figures import find_figures
from bywhom.nlp.english.stems import is_past, stem, stems
from bywhom.nlp.english.units import Unit

_PAIRINGS = (("from", "to"), ("", "over"), ("", "instead of"), ("", "rather than"), ("", "before"), ("", "than"))
_MUTUAL = frozenset(stems("and or with married met joined equals matches is are was were called named known"))
OPPOSITES = [
    [{stem(word) for word in side.split()} for side in pair.split("/")]
    for pair in (
        "enable activate/disable deactivate",
        "add introduce/remove delete drop",
        "increase raise/decrease reduce lower",
        "allow permit/forbid deny block prohibit",
        "include/exclude",
        "accept approve/reject decline",
        "upgrade/downgrade",
        "encrypted/unencrypted plaintext",
        "mandatory required/optional",
        "synchronous/asynchronous",
        "install/uninstall",
        "lock/unlock",
        "pass succeed/fail",
        "faster/slower",
        "minimum/maximum",
        "inbound incoming/outbound outgoing",
    )
]
_NEGATING = re.compile(r"\b(?:not|no|never|cannot|without)\b|n['’]t", re.IGNORECASE)
_SEGMENT = re.compile(r";|,\s|\s(?:and|but|while|whereas|versus|vs\.?)\s")


def misplaced_figure(statement: str, chosen: list[Unit]) -> Doubt | None:
    """A figure that the evidence has, but for something else, while it gives the statement's subject another."""
    wanted = set(stems(statement)) - set(stems(" ".join(f.written for f in find_figures(statement))))
    segments = [
        part for unit in chosen for part in ([unit.words] if unit.kind == "row" else _SEGMENT.split(unit.words))
    ]
    held = [(find_figures(segment), set(stems(segment))) for segment in segments]
    for figure in stated_figures(statement):
        having = [words for known, words in held if any(agrees(figure, other) for other in known)]
        for known, words in held:
            others = rivals(figure, known)
            if not having or not others or words in having or figure.kind == "identifier":
                continue
            # The subject is named beside the rival figure, and something else is named beside the statement's own.
            subject = set(stems(statement[: figure.start])[:2]) & wanted
            named_there = all(subject & (words - own) and not (wanted & own) - words for own in having)
            if named_there and all(any(w.isalpha() and len(w) > 2 for w in own - words - wanted) for own in having):
                return Doubt(
                    f"the evidence gives {others[0].written} for this, and {figure.written} for something else"
                )
    return None


def swapped_roles(support: Support) -> Doubt | None:
    """The same sentence, but for two words that have changed places around a third."""
    said, known = stems(support.statement), stems(support.clause)
    if _voice(support.statement) != _voice(support.clause):
        return None
    for first, second in _PAIRINGS:
        ours, theirs = _paired(support.statement, first, second), _paired(support.clause, first, second)
        if ours and theirs and ours[0] != ours[1] and ours == theirs[::-1]:
            return Doubt(f'the evidence has it the other way round: "{support.clause.strip()}"', refutes=True)
    shared = [word for word in said if said.count(word) == known.count(word) == 1]
    order = sorted(shared, key=known.index)
    for a, b in combinations(range(min(len(shared), 12)), 2):
        exchanged = [*shared[:a], shared[b], *shared[a + 1 : b], shared[a], *shared[b + 1 :]]
        between = set(said[said.index(shared[a]) + 1 : said.index(shared[b])])
        names = all(
            re.search(rf"\b{re.escape(word[:3].title())}", support.statement) for word in (shared[a], shared[b])
        )
        joined = re.search(rf"{re.escape(shared[a][:3])}\w*,? (?:and|or|with|is|was)\b", support.statement, re.I)
        if exchanged == order and b - a > 1 and names and len(between) <= 3 and not between & _MUTUAL and not joined:
            return Doubt(f'the evidence has it the other way round: "{support.clause.strip()}"', refutes=True)
    return None


def _voice(text: str) -> bool:
    """Whether it is passive with an agent, which turns the order round and keeps the meaning."""
    return any(is_past(word) for word in re.findall(r"(\w+) by\b", text))


def _paired(text: str, first: str, second: str) -> tuple[str, str] | None:
    """The words after "from" and "to", or on either side of "over"."""
    opening = rf"\b{first} (?:the )?([\w.-]*\w)(?: [a-z]+)?" if first else r"\b([\w.-]*\w)"
    match = re.search(rf"{opening} {second} (?:the )?([\w.-]*\w)", text, re.IGNORECASE)
    if not match or match[1].lower() in STOP_WORDS:
        return None
    return stem(match[1].lower()), stem(match[2].lower())


def opposite(support: Support) -> Doubt | None:
    """ "Enabled" for "disable": the words around the two are so alike that models take one for the other."""
    if bool(_NEGATING.search(support.statement)) != bool(_NEGATING.search(support.clause)):
        return None
    said, known = (
        {stem(word) for word in re.findall(r"\w+", text.lower())} for text in (support.statement, support.unit.words)
    )
    for one, other in OPPOSITES:
        for ours, theirs in ((one, other), (other, one)):
            if said & ours and known & theirs and not said & theirs and not known & ours:
                word = next(w for w in re.findall(r"\w+", support.unit.words) if stem(w.lower()) in theirs)
                return Doubt(f'the evidence has the opposite: "{word}"', refutes=True)
    return None
