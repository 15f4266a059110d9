"""Splits a compound statement, so that a supported half cannot carry an unsupported one."""

import re

from bywhom.base.text.boxes import EMPTY
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import pieces
from bywhom.base.text.terms import terms
from bywhom.nlp.english.grammar import AUXILIARIES, SUBJECTS
from bywhom.nlp.english.inflections import is_past
from bywhom.nlp.english.negation import NEGATION
from bywhom.nlp.mixed import language_within
from bywhom.nlp.stems import stems

_JOINTLY = frozenset("if unless between both either only".split())
_JOINT = re.compile(
    r";\s+|,?\s+(?P<word>and|but|because|while|whereas|although|so that)\s+|,\s+(?P<comma>so|which|where|who)\s+"
)


def sentences(statement: str, keep_markup: bool = False) -> list[str]:
    """An item with an empty box keeps its meaning."""
    found = []
    for piece in pieces(statement):
        raw = statement[piece.start : piece.end]
        words = plain(raw, keep_markup)
        if piece.kind != "rule" or any(map(str.isalnum, words)):
            found.append(re.sub(rf"^(?:{EMPTY}|\[ \]) ", _open_box, words))
    return found


def _open_box(box: re.Match[str]) -> str:
    return "To-do: " if language_within(box.string, ENGLISH) == ENGLISH else f"{EMPTY} "


def parts(sentence: str) -> list[tuple[str, str]]:
    """Simpler statements that the sentence implies, each with the words that it alone adds."""
    sentence = sentence.rstrip(" .")
    if NEGATION.search(sentence) or _JOINTLY.intersection(terms(sentence)):
        # Under a negation or a condition, a part need not follow from the whole.
        return []
    found = []
    joints = list(_JOINT.finditer(sentence))
    for joint, following in zip(joints, [*joints[1:], None], strict=False):
        before, added = sentence[: joint.start()], sentence[joint.end() : following.start() if following else None]
        if stems(before) and stems(added):
            found += _sides(before, added, sentence[joint.end() :], joint["word"] or joint["comma"] or ";")
    return [(f"{part[0].upper()}{part[1:]}.", own) for part, own in dict.fromkeys(found)]


def _sides(before: str, added: str, after: str, joint: str) -> list[tuple[str, str]]:
    words, verb, next_verb = before.split(), _verb_at(before.split()), _verb_at(after.split(), first=0)
    if verb is None:
        if joint != "and" or not next_verb:
            return []
        # Two subjects share one predicate.
        others = after.split()
        return [(" ".join(words + others[next_verb:]), before), (after, " ".join(others[:next_verb]))]
    first = (before, " ".join(words[verb:]))
    if next_verb == 0 and joint in ("and", "but", "while"):
        shared = verb + (
            words[verb] in AUXILIARIES
            and after.split()[0] not in AUXILIARIES
            and words[verb + 1 :] != []
            and is_past(words[verb + 1])
        )
        return [first, (" ".join([*words[:shared], added]), added)]
    opening = added.split()[0].lower()
    is_clause = opening in SUBJECTS or (
        bool(_verb_at(added.split())) and not (joint == "while" and opening.endswith("ing"))
    )
    return [first, (added, added)] if is_clause and joint not in ("which", "who") else [first]


def _verb_at(words: list[str], first: int = 1) -> int | None:
    return next((n for n, word in enumerate(words) if n >= first and (word in AUXILIARIES or is_past(word))), None)
