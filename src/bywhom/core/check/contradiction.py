"""Whether two statements cannot both hold.

An entailment model calls nearly any two unlike statements contradictory. So it is asked only where code finds that
they are about one thing, and differ on one point. Where their words alone show a conflict, it is not needed.
"""

import re
from itertools import product

from bywhom.base.text.terms import STOP_WORDS, terms
from bywhom.core.check.differences import CONTRARIES, Differences, Side
from bywhom.core.check.parts import sentences
from bywhom.nlp.english.clauses import Clause, Word, keys_of
from bywhom.nlp.models import Models

# Raise the number when a change to the rules or thresholds could change a result.
CHECKER = "conflict rules 1"

_MOST_SENTENCES, _LONGEST_SENTENCE = 4, 400
# The entailment model's probability of a contradiction: read the likelier way round, and the other.
_SURE, _LIKELY = 0.9, 0.5
# Both ways round, where code cannot name the point on which they differ.
_CERTAIN = 0.993
# That one entails the other, once they are given the same figure. For a paraphrase the model gives little more.
_OTHERWISE_THE_SAME, _SURELY_THE_SAME = 0.05, 0.3

_AFFIRMING = {"not": "", "never": "", "no": "", "without": "with", "nobody": "somebody"}
_DENIED, _FIGURES = "one denies what the other says", "they give different figures for one thing"
_AT_ODDS = "they say things of one subject that cannot both hold"
_STATES, _VALUES = "they give one thing opposite states", "they give one thing different values"

# A thing is at one of these stages at a time.
_STAGES = keys_of(
    """finish start progress ongoing open close resolve fix broken accept reject approve sign wait pending draft live
    shut serve running decommission retire deprecate delete cancel ahead lift effect active inactive beta available
    launch release ship block pause frozen archive supersede withdraw merge revert public private enable disable alpha
    stable expire valid healthy paid overdue left stop end roll postpone abandon"""
)
# With these verbs, one subject may have any number of objects.
_ADDITIVE = keys_of(
    """support depend call include contain maintain review own lead manage handle offer accept expose translate need
    provide serve send read talk connect integrate work know like test check monitor track log import export cover
    allow block add publish post notify approve attend sell speak act ask mentor join fix commit validate alert
    tag label mark issue verify show answer capture ingest contribute collect record process receive watch scan report
    display emit consume speak teach help join"""
)
# These only say where or how a thing is, so any two of them may be about one attribute.
_GENERAL = keys_of("use store keep live host write run sit locate go follow choose pick prefer key set name has")
_HOLDING = keys_of("own lead head chair")
_ONLY = re.compile(r"\b(?:sole(?:ly)?|only|exclusively|single|one(?! of)|purely|entirely|primary|default|all)\b", re.I)
_PLATFORM = re.compile(r"\b(?:on|for) (?:Linux|Windows|macOS|iOS|Android|Chrome|Firefox|Safari|ARM|x86)\b", re.I)
_ALSO = re.compile(r"\b(?:also|too|as well|in addition|(?:can|may)(?!.* up to ))\b")
_BOUND = re.compile(r"\b(?:at least|at most|or (?:later|more|less|newer|above|higher)|under|over|within)\b", re.I)
_QUALIFIED = re.compile(
    r"\b(?:without|unless|only|some|sometimes|optional|not (?:all|always|every|need|require))", re.I
)
_THE_ONE = re.compile(
    r"\b(?:default|only|sole|primary|single)\b.* (?:is|are) (?:the |an? )?_ ?$|^_ is (?:the|our) (?:default|only|sole"
    r"|primary|single)\b",
    re.IGNORECASE,
)
_ALTERNATIVES = [
    keys_of(words)
    for words in (
        "hourly daily nightly weekly fortnightly biweekly monthly quarterly yearly",
        "keep drop discard delete ignore omit skip use include",
        "first last",
        "american british",
    )
]
_ROLE = re.compile(r"\b(?:is|are) (?:the|our|an?|on|in|one of|[A-Z]\w+)\b|\b(?:acts?|doubles?|serves?) as\b")


def topic_terms(statement: str) -> list[str]:
    """What a statement that plainly conflicts with this one must hold too."""
    clause = Clause(next(iter(sentences(statement)), "")[:_LONGEST_SENTENCE])
    plain = (word.text for word in clause.content if not any(word.key in a | b for a, b in CONTRARIES))
    return [term for term in dict.fromkeys(terms(" ".join(plain))) if term not in STOP_WORDS]


def contradiction(one: str, other: str, models: Models) -> str | None:
    """Why they cannot both hold, in words that give nothing of either away."""
    ours, theirs = (
        [Clause(sentence) for sentence in sentences(text)[:_MOST_SENTENCES] if len(sentence) <= _LONGEST_SENTENCE]
        for text in (one, other)
    )
    return next(filter(None, (_Pair(a, b, models).reason() for a, b in product(ours, theirs))), None)


class _Pair(Differences):
    def __init__(self, a: Clause, b: Clause, models: Models) -> None:
        super().__init__(a, b)
        self._a, self._b, self._models, self._both = a, b, models, f"{a.text}\n{b.text}"
        self._same_words = not any(side.own for side in self.sides)

    def reason(self) -> str | None:
        if not self._have_one_topic():
            return None
        return self._by_their_words() or (_AT_ODDS if self._are_at_odds() else None)

    def _by_their_words(self) -> str | None:
        negative = self._a.is_negative or self._b.is_negative
        if self.clashes:
            return _FIGURES if not self.is_opposed and not negative and self._figures_clash() else None
        if self.is_denied:
            return (_STATES if self.is_opposed else _DENIED) if self._signs_clash() else None
        if self.is_opposed or negative or not all(side.own for side in self.sides) or _ALSO.search(self._both):
            return None
        if self._name_the_one() or self._are_alternatives():
            return _VALUES
        reason = _STATES if self._are_stages() else _VALUES if self._is_one_choice() else None
        return reason if reason and self._model_objects() else None

    def _are_at_odds(self) -> bool:
        """Worded differently, with no two words that stand in one place, as two subjects or two scopes would."""
        fewest = min(len(side.clause.keys) for side in self.sides)
        if self.contrasts or self.shared < max(2, fewest / 2) or self._same_words:
            return False
        return not all(side.figures for side in self.sides) and self._model_objects(_CERTAIN, _CERTAIN)

    def _have_one_topic(self) -> bool:
        """ADR-11 and ADR-12 are two things, and so are "in 2023" and "in 2025"."""
        named = (any(w.figure and w not in side.clause.predicate[-1:] for w in side.own) for side in self.sides)
        whole_subject = any(side.clause.subject and not side.own_subject for side in self.sides)
        return self.shared >= 2 - (whole_subject or self._same_words) and not all(named)

    def _figures_clash(self) -> bool:
        # With two sorts of figure changed, one says when or where the other holds.
        if self.contrasts or self.sorts_of_figure > 1 or _ALSO.search(self._both):
            return False
        if any(side.verb in keys_of("support accept test review approve fix") for side in self.sides):
            return False
        x, y = self.clashes[0]
        if self._same_words and not _BOUND.search(self._both) and not any(w.figure and w.figure.bound for w in (x, y)):
            return True
        if not self._model_objects():
            return False
        a, b = self._a, self._b
        alike = [(a.text, _replaced(b, y, a.text[x.start : x.end])), (b.text, _replaced(a, x, b.text[y.start : y.end]))]
        if not all(side.own for side in self.sides):
            return True
        weaker, stronger = sorted(self._scores(alike, "entailed"))
        # Each may have a verb of its own. If each has a noun of its own, those are likely to be two attributes.
        if all(side.nouns for side in self.sides):
            return weaker >= _SURELY_THE_SAME and _unit(x) == _unit(y)
        return stronger >= _OTHERWISE_THE_SAME

    def _signs_clash(self) -> bool:
        exact = self._same_words and self.is_in_one_order and not any(side.figures for side in self.sides)
        if exact and not _QUALIFIED.search(self._both):
            return True
        alike = self.shared >= min(2, *(len(side.own) for side in self.sides))
        if (alike and not self.contrasts) or self._are_stages():
            return self._model_objects()
        return self._is_denied_in_other_words()

    def _is_denied_in_other_words(self) -> bool:
        """One says "not", and without that word it would follow from the other, or the other from it."""
        denying, other = sorted((self._a, self._b), key=lambda clause: not clause.is_negative)
        if len(denying.denials) != 1 or other.denials or not self._model_objects():
            return False
        word = denying.denials[0]
        if word.text not in _AFFIRMING:
            return False
        affirmed = " ".join(_replaced(denying, word, _AFFIRMING[word.text]).split())
        return max(self._scores([(other.text, affirmed), (affirmed, other.text)], "entailed")) >= _SURE

    def _name_the_one(self) -> bool:
        """The same words, but for what they give as "the default" or "our only" one. Models know few such names."""
        frames = {
            re.sub(r"\W+", " ", side.clause.text[: side.own[0].start] + "_" + side.clause.text[side.own[-1].end :])
            for side in self.sides
        }
        return len(frames) == 1 and bool(_THE_ONE.search(frames.pop()))

    def _are_alternatives(self) -> bool:
        """The same words, but for two from a set of which one is chosen."""
        ours, theirs = ({word.key for word in side.own} for side in self.sides)
        in_subject = any(side.own_subject for side in self.sides)
        chosen = not in_subject and any(ours | theirs <= choices for choices in _ALTERNATIVES)
        return chosen and not any(side.verb in _ADDITIVE for side in self.sides) and self._model_objects()

    def _are_stages(self) -> bool:
        """One subject, of which each says a different stage, and not each for a place of its own."""
        stages = [[word for word in side.own if word.key in _STAGES] for side in self.sides]
        beyond = (set(side.own) - set(own) for side, own in zip(self.sides, stages, strict=True))
        return all(stages) and (not self.contrasts or not all(beyond))

    def _is_one_choice(self) -> bool:
        """They differ in one place, which has room for only one value."""
        ours, theirs = self.sides
        values = [{word.text for word in side.clause.values} for side in self.sides]
        if self.contrasts > 1 or (all(values) and values[0] != values[1]):
            return False
        if ours.own_subject and theirs.own_subject:
            return all(map(_names_a_holder, self.sides))
        verbs, only = {ours.verb, theirs.verb}, bool(_ONLY.search(self._both))
        if any(_ROLE.search(side.clause.text) for side in self.sides) and not only:
            # Hana, or Redis, may have any number of roles. A thing's attribute has one value.
            attribute = all(len(side.clause.subject) > 1 for side in self.sides) and verbs <= {None, *_GENERAL}
            return attribute and not re.search(r"\b(?:is|are) (?:the|our|one of)\b", self._both)
        # "Expires after 30 minutes" is a rule, and not the stage that a thing is at.
        staged = (side.verb in _STAGES and side.clause.action in side.own and not side.figures for side in self.sides)
        if only or any(staged):
            return True
        unparsed = any(side.clause.verb is None for side in self.sides) and not self.contrasts
        listed = any(word.key in _ADDITIVE for side in self.sides for word in side.clause.words if not side.verb)
        if unparsed or listed or all(_PLATFORM.search(side.clause.text) for side in self.sides):
            return False
        if verbs & _ADDITIVE or (len(verbs - {None}) == 2 and not verbs <= _GENERAL):
            return False
        return not all(map(_is_open_ended, self.sides))

    def _model_objects(self, sure: float = _SURE, likely: float = _LIKELY) -> bool:
        lower, higher = sorted(
            self._scores([(self._a.text, self._b.text), (self._b.text, self._a.text)], "contradicted")
        )
        return higher >= sure and lower >= likely

    def _scores(self, pairs: list[tuple[str, str]], label: str) -> list[float]:
        if not (entailer := self._models.entailer()):
            return [0.0] * len(pairs)
        return [getattr(result, label) for result in entailer.judge([(f"{a}.", f"{b}.") for a, b in pairs])]


def _names_a_holder(side: Side) -> bool:
    """Its own words are its whole subject, and it has a title or an ownership that two cannot share."""
    clause = side.clause
    titled = side.verb is None and re.search(r"\b(?:is|are) (?:the|our)\b", clause.text)
    whole = side.own == [word for word in clause.subject if word.text != "team"]
    return whole and bool(titled or _HOLDING & clause.keys)


def _is_open_ended(side: Side) -> bool:
    """ "We use Redis" and "Run the linter" leave room for more, and so does each purpose of one tool."""
    clause, first = side.clause, side.nouns[0] if side.nouns else side.own[0]
    before, after = clause.text[: first.start], clause.text[side.own[-1].end :]
    if re.search(r"\b(?:for|to|about)\b[^,]*$", before) and side.verb in keys_of("use run"):
        return True
    is_object = clause.action and not re.search(r"\b(?:with|in|on|as|by|through|via|at)\b", before[clause.action.end :])
    purposed = re.search(r"\b(?:for|as|in)\b", after) or "," in before or len(clause.subject) > 1
    return bool(is_object) and not (purposed and side.verb in keys_of("use choose pick prefer follow"))


def _unit(word: Word) -> str:
    return re.sub(r"^\w+ |[\d.,\s]+|s$", "", word.text) if word.figure and word.figure.measure else ""


def _replaced(clause: Clause, word: Word, text: str) -> str:
    return clause.text[: word.start] + text + clause.text[word.end :]
