"""What kind of answer a question wants, and which of its words the answer must be about."""

import re
from dataclasses import dataclass
from typing import Literal

from bywhom.nlp.english.figures import find_figures
from bywhom.nlp.english.stems import is_past, stems

Form = Literal["yes-no", "why", "how", "list", "amount", "when", "who", "what"]

_AUXILIARY = r"is|are|was|were|am|do|does|did|can|could|should|shall|will|would|may|must|has|have|had"
_FORMS: dict[Form, str] = {
    "why": r"^(?:\w+ )?why\b|, why\b|\bhow come\b|^what\b.{0,25}\b(?:reasons?|rationale|motivation) (?:for|behind"
    r"|we)\b",
    "yes-no": rf"^(?:{_AUXILIARY}|won)(?:n?['’]t|not)? (?!.*\b(?:what|who|whom|how many)\b)(?!you (?:tell|list"
    rf"|explain|show))",
    "amount": r"\bhow (?:many|much|long|often|big|large|old|fast|far|soon|frequently)\b"
    r"|\b(?:what|which)(?:['’]s| is| was| are)?(?: [\w.'’-]+){0,3}? "
    r"(?:version|port|percentage|timeout|price|size|interval|ttl|sla|threshold|budget|quota|retention period)\b",
    "when": r"^(?:by |since |until )?when\b|\b(?:what|which) (?:year|date|day|month|time)\b",
    "who": r"^(?:\w+ )?whom?\b",
    "list": r"^(?:list|name)\b|\bsteps\b|^(?:what|which)(?: [\w-]+){0,2}? (?!(?:is|was|does|has|goes)\b)[\w-]+[^s\W]s "
    r"(?:do|does|did|are|were|have|can|should|get|make|need)\b|^what (?:are|were)\b",
    "how": r"^how\b|^what (?:happens|should (?:I|we) do)\b|^(?:explain|describe|tell me)\b",
}
# Words that frame a question, and that its answer has no need to repeat.
_FRAME = frozenset(
    stems(
        """get got go going make take put keep use need want pick choose decide set run work happen handle kind sort
        thing way reason plan still already currently actually really exactly just ever never always instead own new
        many much long often big one first best right safe ok okay able allowed supposed tell explain describe list name
        please know mean come look let anyone someone like stop start now today live"""
    )
)
_PAST = re.compile(r"\b(?:originally|previously|formerly|traditionally|used? to|before|was|were|had)\b", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:[Ww]e|[Oo]urs?|us|[Mm]y|me)\b|(?:^\w+|\b[a-z]+,?) I\b|^I\b")
_FOCUS = re.compile(
    rf"^(?:\w+ )?(?:(?:what|which)(?: (?:kind|sort|type) of)?|how (?:many"
    rf"|much)) (?!(?:{_AUXILIARY})\b)(.+?) (?:{_AUXILIARY})\b"
    r"|^what(?:['’]s| is| are| was) (?:the|our|my) (.+?)(?: (?:of|for|on|in|to|at|with|we)\b|\?)",
    re.IGNORECASE,
)
# A number that names something, or stands in an address, measures nothing.
_REFERENCE = re.compile(r"\b(?:ADR|RFC|rule|option|step|section|issue|ticket)\W{1,2}\d+|\w+://\S+", re.IGNORECASE)
_TIME_WORDS = re.compile(
    r"\b(?:every|each|daily|weekly|monthly|nightly|hourly|annually|yearly|quarterly|once|never|always|overnight|few"
    r"|several|today|tomorrow|yesterday|tonight|ago|last|next|after|before|until|during|when|spring|summer|autumn"
    r"|winter|weekend|months?|weeks?|years?|days?|hours?|free|unlimited|none|half|dozens|hundreds|thousands)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    text: str
    form: Form
    personal: bool
    """Asked in the first person, as people ask about their own work."""
    keywords: frozenset[str]
    focus: frozenset[str]
    """The stems of the common nouns that it asks for: "eviction policy" in "Which Redis eviction policy is set?"."""
    names: frozenset[str]
    """The stems of the proper names in it."""

    @property
    def past(self) -> bool:
        """It asks how things used to be."""
        return bool(_PAST.search(self.text))

    def coverage(self, known: frozenset[str], wanted: frozenset[str] | None = None) -> float:
        """The share of its keywords, or of some of them, among the stems. "Cert" is found in "certificate"."""
        wanted = self.keywords if wanted is None else wanted
        found = sum(word in known or any(_shortens(word, other) for other in known) for word in wanted)
        return found / len(wanted) if wanted else 1.0

    def could_be_answered_by(self, words: str) -> bool:
        """Whether the words hold the sort of thing that is asked for."""
        if self.form in ("amount", "when"):
            figures = find_figures(_REFERENCE.sub("", words))
            figures = [figure for figure in figures if figure.written.lower() not in self.text.lower()]
            counted = any(f.kind != "identifier" or re.fullmatch(r"v?[\d.]+\w?", f.written) for f in figures)
            return counted or bool(_TIME_WORDS.search(words))
        return True


def _shortens(word: str, other: str) -> bool:
    return (len(word) > 3 and other.startswith(word)) or (
        len(other) > max(4, len(word) * 0.6) and word.startswith(other)
    )


def parse(asked: str) -> Question:
    text = " ".join(asked.split()).rstrip(" .?!？")
    text = f"{text[:1].upper()}{text[1:]}?"
    forms = [form for form, pattern in _FORMS.items() if re.search(pattern, text, re.IGNORECASE)]
    form: Form = forms[0] if forms else "what"
    keywords = frozenset(stems(text)) - _FRAME or frozenset(stems(text))
    focus = _FOCUS.search(text)
    wanted = stems(" ".join(filter(str.islower, (focus[1] or focus[2]).split()[:4]))) if focus else []
    names = stems(" ".join(re.findall(r"(?<=\s)(?:[A-Z][a-z]|[a-z][A-Z])\w*", text))) if text != text.title() else []
    return Question(text, form, bool(_PERSONAL.search(text)), keywords, keywords & set(wanted), keywords & set(names))


def as_statements(question: Question) -> tuple[str, str] | None:
    """A yes-or-no question as a statement, and as its denial. None where that cannot be done safely."""
    match = re.fullmatch(rf"({_AUXILIARY}) (.+)\?", question.text, re.IGNORECASE)
    if not match or re.search(r"\b(?:or|not|never)\b|n['’]t", match[2]):
        return None
    auxiliary, words = match[1].lower(), match[2].split()
    cut = _subject_length(auxiliary, words)
    if cut is None or cut >= len(words):
        return None
    subject, rest = " ".join(words[:cut]), " ".join(words[cut:])
    if subject.lower() in ("i", "you"):
        subject, auxiliary = "we", {"am": "are", "was": "were"}.get(auxiliary, auxiliary)
    subject = subject[0].upper() + subject[1:]
    affirmed = f"{subject} {rest}." if auxiliary == "do" else f"{subject} {auxiliary} {rest}."
    return affirmed, f"{subject} {'cannot' if auxiliary == 'can' else f'{auxiliary} not'} {rest}."


_DETERMINERS = frozenset("the a an our my their his her its this that these those all any every each".split())
_AFTER_SUBJECT = frozenset(
    "a an the our any on in at for to from with up still already always currently ever be been being have need use "
    "support accept allow require run get work include store send own take".split()
)


def _subject_length(auxiliary: str, words: list[str]) -> int | None:
    """Without a parser: the subject is a pronoun, or runs up to the first word that cannot be part of it."""
    if words[0].lower() in ("i", "we", "you", "he", "she", "it", "they", "there"):
        return 1
    first = 2 if words[0].lower() in _DETERMINERS else 1
    being = auxiliary in ("is", "are", "was", "were", "has", "have", "had")
    for n in range(first, len(words)):
        if being and (
            words[n] in _AFTER_SUBJECT or is_past(words[n]) or (words[n].endswith("ing") and words[n].islower())
        ):
            return n
        if not being and words[n] in _AFTER_SUBJECT:
            # Before an article or a preposition stands the verb.
            return (
                n - 1
                if words[n] in (*_DETERMINERS, "on", "in", "at", "for", "to", "from", "with", "up") and n > first
                else n
            )
    if being:
        return len(words) - 1
    return next((n for n in range(first, len(words)) if words[n].islower()), None)
