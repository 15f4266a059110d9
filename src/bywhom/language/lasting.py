"""Whether a sentence lays down a lasting rule or settles something, and if not, why not."""

import re
from typing import NamedTuple

from bywhom.language.clauses import VERBS
from bywhom.language.stems import stem, stems
from bywhom.records.claims import DECISION, PREFERENCE


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/=-])(?:{alternatives})(?![\w/-])", re.IGNORECASE)


_FILLER = re.compile(
    r"(?:\W*(?:ok(?:ay)?|yes|yep|yeah|right|no(?=\W\W)|so|and|but|also|oh|btw|fyi|please|pls|just|remember(?: to"
    r"| that)?|note(?: that)?|reminder|one more thing|heads up|thanks|actually|again|important|make sure (?:to"
    r"|you))\b)*\W*",
    re.IGNORECASE,
)
_SETTLED = _words(
    r"(?:we|I|the team|team)(?:['’]ve| have| has| all| just| finally)* (?:decided|agreed|settled|chose|chosen|picked"
    r"|opted|standardi[sz]ed|voted)|(?:we|I)(?:['’]re|['’]m| are| am|['’]ll| will)(?: be)? (?:going with|go with"
    r"|sticking with|stick with|staying (?:on|with)|switching|moving (?:to|off|away)|dropping|keeping|standardi[sz]ing"
    r"|adopting|retiring)|(?:it['’]s|it is|it was|that['’]s|that is) (?:been )?(?:decided|settled|agreed|final"
    r"|official)|^(?:final )?(?:decision|decided|agreed|settled|verdict)(?= ?[:,—-])|the decision (?:is|was)"
    r"|final (?:call|decision)"
)
_STANDING = _words(
    r"from (?:now|here|today) on(?:wards?)?|going forwards?|in (?:the )?future|henceforth|as a (?:general )?rule"
    r"|(?:house|team|golden|standing|ground|hard|new|our) (?:rule|style|policy|convention|standard|practice)|(?:the"
    r"|a) (?:rule|policy|convention|standard|default|habit)(?= is| here| now| across| for| to| in| on|:|\W*$)|^(?:rule"
    r"|policy|convention|preference)(?=:)|no exceptions|permanently|for good|under no circumstances|at all times"
    r"|(?:any|every) ?time|whenever|by default|off[ -]limits|(?:is|are) (?:banned|forbidden|prohibited|mandatory"
    r"|not allowed)|(?:in|on|for|across) (?:this|our|the whole|every|all) (?:repo\w*|project|codebase|org|team|company"
    r"|services?)|(?:how|the way) we do|stick to (?:that|it)|goes for everything|(?:anything|everything) (?:new"
    r"|you write)|I(?:['’]d| would)?(?: always| really| much| strongly| generally)* (?:prefer|rather have)|we prefer"
    r"|keep that in mind"
)
_QUANTIFIED = re.compile(r"\b(?:always|never)\b", re.IGNORECASE)
_OBLIGED = re.compile(
    r"^(?:all|every|any|each|no|new)\b(?! (?:good|done|of|worries|problem|idea|rush|need|luck)\b)[^.]{2,70}?\b(?:must"
    r"|should|needs?|go(?:es)?|gets?|requires?|ha(?:s|ve) to|uses?|stays?|lives?)\b|^[\w' ./-]{3,50}s (?:must|shall)\b"
    r"|^(?:we|you) (?:must|only|use|don['’]?t|do not)\b(?! (?:know|think|have|see|need|want))|^(?:prefer|avoid"
    r"|only use)\b|^use .*(?:, not|instead of|rather than| everywhere| for (?:all|every|new))\b|\b(?:in|for|on|before"
    r"|after) (?:all|every|any)\b.*\w|^(?:do not|don['’]?t) ever\b",
    re.IGNORECASE,
)
_FORBIDS = re.compile(
    r"(?:do not|don['’]?t)\s+(?!worry|bother|know|think|mind|forget|get|see|have|care|want|need)", re.I
)
_FOR_NOW = _words(
    r"for now|for the moment|right now|yet|(?<!effective )(?<!from )(?<!of )today|tonight|tomorrow|this (?:one|time"
    r"|once|PR|commit|branch|ticket|task|file|function|change|morning|afternoon|week|variable|test|run|session)"
    r"|for the next|lunch|dinner|coffee|until I|while I|temporar\w+|just this|never ?mind"
)
_UNSURE = _words(
    r"if (?:i|we) (?:were|had)|what if|suppose|hypothetically|imagine|maybe|perhaps|might|probably|could|leaning"
    r"|undecided|not sure|wonder\w*|propose|suggest\w*|consider\w*|option|(?:haven['’]t|not|never) (?:yet )?(?:decided"
    r"|agreed|settled)|I think|I guess|would"
)
_HEARSAY = _words(
    r"apparently|supposedly|heard|thinks|says|saying|said|claims|according to|blog|article|last job|old (?:job|team"
    r"|company)|used to|rumou?r"
)
_NOT_PROSE = re.compile(
    r"::|\w(?:Error|Exception)\b|^\W*(?:warning|error|info|debug|FAILED|Traceback)\b|\d\d:\d\d:\d\d|[{}]"
)
_HAPPENS = re.compile(
    r"\b(?:always|never) (?:\w+ed|thought|knew|saw|seen|heard|been|had|got|forgets?|fails?|crash\w*|breaks?|hangs?"
    r"|returns?|shows?|works?|loads?|finish\w*|fires?|times?|seems?|happens?|takes?|ends?|completes?|arrives?|gets?"
    r"|throws?|says?|null|empty|none|true|false|zero|red|slow|so|a|the|mind)\b",
    re.IGNORECASE,
)
_VAGUE = re.compile(
    r"(?:it|that|this|these|those|they)\b|.*\b(?:do|did|use|with|on|to) (?:it|that|this)\W*$", re.IGNORECASE
)
_SHORTEST, _LONGEST = 2, 400


class Reading(NamedTuple):
    kind: str | None
    reason: str = ""
    """Why it is not kept."""


def read(sentence: str, formal: bool = False) -> Reading:
    """`formal` is for documents, where only a plain rule or an outright decision counts."""
    core = sentence[filler.end() :] if (filler := _FILLER.match(sentence)) else sentence
    unquoted = re.sub(r'"[^"]*"|“[^”]*”', '""', core)
    if len(set(stems(sentence))) < _SHORTEST:
        return Reading(None, "it is small talk, or too short to stand alone")
    if "?" in unquoted or re.match(
        r"(?:what|why|who|how|which|should|shall|can|could|do we|is|are)['’s]*\b", core, re.I
    ):
        return Reading(None, "it is a question")
    if len(sentence) > _LONGEST or _NOT_PROSE.search(core):
        return Reading(None, "it is pasted output, or too long for one claim")
    kind = DECISION if _SETTLED.search(unquoted) else PREFERENCE if _is_rule(unquoted, formal) else None
    if not kind:
        return Reading(None, "it lays down no rule, and settles nothing")
    for pattern, reason in (
        (_FOR_NOW, 'it is only for the moment ("{}")'),
        (_UNSURE, 'it is not settled ("{}")'),
        (_HEARSAY, 'it is somebody else\'s word, or of the past ("{}")'),
    ):
        if match := pattern.search(unquoted):
            return Reading(None, reason.format(match[0]))
    return Reading(kind)


def leans_back(sentence: str) -> bool:
    """Whether it means nothing without the sentence before it."""
    core = sentence[filler.end() :] if (filler := _FILLER.match(sentence)) else sentence
    return bool(
        _VAGUE.match(core) or re.match(r"thats\b|goes for\b|no exceptions|\w+ requirement", core, re.IGNORECASE)
    )


def _is_rule(core: str, formal: bool) -> bool:
    if quantifier := _QUANTIFIED.search(core):
        before = core[: quantifier.start()]
        commanded = re.fullmatch(r"(?:.*[,;:—] *)?(?:(?:and|but|please|we|you)\s+)*(?:(?:should|must) )?", before, re.I)
        obliged = re.search(r"\b(?:must|should|shall)\s+$", before)
        if obliged or (
            not _HAPPENS.search(core)
            and (commanded or not (formal or re.search(r"\b(?:i|it|we|this)\b", before, re.I)))
        ):
            return True
    if formal:
        return bool(
            re.match(r"(?:do not|don['’]t|from now on|(?:all|every|we) [^.,]{0,60}\bmust)\b", core, re.IGNORECASE)
        )
    if _STANDING.search(core):
        return True
    if obliged := _OBLIGED.search(core):
        # "Rename it in all files" is one job, and "Run the linter before every commit" a rule.
        return not obliged.start() or not re.search(r"\b(?:it|this|that|these|those|them|files|places)\b", core)
    verb = stem(core[forbids.end() :].split()[0].lower()) if (forbids := _FORBIDS.match(core)) else None
    return verb in VERBS and not re.search(r"\b(?:it|this|that|these|those|them|anything|I)\b", core)
