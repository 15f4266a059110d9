"""Whether a sentence lays down a lasting rule or settles something, and if not, why not."""

import re
from typing import NamedTuple

from bywhom.base.records.claims import DECISION, PREFERENCE
from bywhom.nlp.english.clauses import VERBS
from bywhom.nlp.english.stems import stem, stems


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/=-])(?:{alternatives})(?![\w/-])", re.IGNORECASE)


_FILLER = re.compile(
    r"(?:\W*(?:ok(?:ay)?|yes|yep|yeah|right|no(?=\W\W)|so|and|but|also|oh|btw|fyi|please|pls|just|remember(?: to"
    r"| that)?|note(?: that)?|reminder|one more thing|heads up|thanks|actually|again|important|make sure (?:to"
    r"|you))\b)*\W*",
    re.IGNORECASE,
)
_SETTLED = _words(
    r"(?:^|(?<=[,:;—] )|(?<=and )|(?<=so )|^(?:after|following|in|on|at|yesterday|today|last)\b[^,]{0,60} )"
    r"(?:we|I|the team|team)(?:['’]ve| have| has| all| just| finally)* "
    r"(?:decided|agreed|settled|chose|chosen|picked|opted|standardi[sz]ed|voted|committed to)(?!(?: \w+)? nothing)"
    r"|(?:we|I)(?:['’]re|['’]m| are| am|['’]ll| will)(?: be)? (?:going with|go with|sticking with|stick with"
    r"|staying (?:on|with)|switching|moving (?:to|off|away)|dropping|keeping|standardi[sz]ing|adopting|retiring)"
    r"|(?:it['’]?s|it is|it was|that['’]s|that is) (?:been )?(?:decided|settled|agreed|final|official)"
    r"|^(?:final )?(?:decision|decided|agreed|settled|verdict)(?= ?[:—-])|the decision (?:on [\w ]{1,30} )?(?:is|was)"
    r"|^(?:outcome|conclusion) (?:of|from) [\w ]{1,30}(?=:)"
    r"|^let['’]?s (?:go|stick) with|final (?:call|decision)|^(?:confirmed|agreed) with [\w ]{1,30}(?=:)"
)
_STANDING = _words(
    r"from (?:now|here|today) on(?:wards?)?|going forwards?|^in (?:the )?future|for future reference|henceforth"
    r"|as a (?:general )?rule|(?:house|team|golden|standing|ground|hard|new|our) (?:rule|style|policy|convention"
    r"|standard|practice)(?= is|:| here)|(?:the|a|our) (?:rule|policy|convention|standard|habit)(?= is| here| now"
    r"| across| to|:|\W*$)|^(?:rule|policy|convention|preference)(?=:)|no exceptions|and permanently|for good(?=\W*$)"
    r"|under no circumstances|at all times|off[ -]limits|(?:is|are) (?:banned|forbidden|prohibited|mandatory"
    r"|not allowed)|(?:only|always|never) (?:in|on) this (?:repo\w*|project|codebase)|in (?:this|our) (?:org|company)"
    r"|across all our|(?:how|the way) we do|stick to (?:that|it)|goes for everything|^default to|keep that in mind"
    r"|I(?:['’]d| would)?(?: always| really| much| strongly| generally)* (?:prefer|rather have)|we prefer"
    r"|(?:house|our) style|how we work|a standing \w+|keep to that|and nowhere else|everywhere in (?:this|our)"
    r"|for everything we|in any of our|every time,? please"
    r"|I (?:never|always) want|I like [^,.]{3,40} (?:better|more) than"
)
# These make a rule of a command, and of nothing else: "It crashes every time" is a report.
_EACH_TIME = _words(
    r"(?:any|every) ?time|whenever|by default|(?:in|for|on|before|after) (?:all|every|any)|everywhere|anything new"
    r"|(?:in|on|for|across) (?:this|our|the whole|my) (?:repo\w*|projects?|codebase)|in (?:the )?future"
)
_QUANTIFIED = re.compile(r"\b(?:always|never)\b(?! ?(?:[.!]|$))", re.IGNORECASE)
_OBLIGED = re.compile(
    r"(?:all|every(?:thing)?|any(?:thing)?|each|new)\b(?! (?:good|done|of|time)\b)[^.,]{2,50}?"
    r"\b(?:must|should|needs?|go(?:es)?|gets?|requires?|ha(?:s|ve) to|uses?|stays?|lives?|comes? with)\b"
    r"|no \w+s (?:after|before|on|in|without)\b|[\w' ./-]{3,50}s (?:must|shall|belong in)\b"
    r"|(?:we|you) (?:must|only|use|don['’]?t|do not)\b(?! (?:know|think|have|see|need|want))"
    r"|(?:prefer|avoid|only use)\b|use .*(?:, not|instead of|rather than)\b|(?:do not|don['’]?t) ever\b"
    r"|\w+ \w+ in all\b|(?:whenever|every time) you\b|ask me before\b|stop \w+ing\b.* (?:in|to|on) \w+ ?\w+s\b"
    r"|[\w' ./-]{3,50}s (?:should ?n['’]?t|should not|do ?n['’]?t go)\b",
    re.IGNORECASE,
)
_FORBIDS = re.compile(
    r"(?:do not|don['’]?t)\s+(?!worry|bother|know|think|mind|forget|get|see|have|care|want|need)", re.I
)
_FOR_NOW = _words(
    r"for now|for the moment|right now|yet|(?<!effective )(?<!from )(?<!of )today|tonight|tomorrow|this (?:one|time"
    r"|once|PR|commit|branch|ticket|task|file|function|change|morning|afternoon|week|variable|test|run|session)"
    r"|for the next|lunch|dinner|coffee|until I|while I|temporar\w+|just this|never ?mind"
    r"|before the \w* ?demo|asap|by (?:eod|noon|\d+ ?[ap]m)"
)
_UNSURE = _words(
    r"if (?:i|we) (?:were|had)|what if|suppose|hypothetically|imagine|maybe|perhaps|might|probably|could|leaning"
    r"|proposal|undecided|not sure|wonder\w*|propose|suggest\w*|consider\w*|option"
    r"|(?:haven['’]t|not|never) (?:yet )?(?:decided|agreed|settled)|I think|I guess|would"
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
    r"|throws?|says?|disappoints?|null|empty|none|true|false|zero|red|slow|so|a|the|mind|good|nice|happy|glad|fun|great)\b",
    re.IGNORECASE,
)
_VAGUE = re.compile(
    r"(?:it|that|this|these|those|they)\b|(?:always|never) \w+ (?:it|them)\b"
    r"|.*\b(?:do|did|use|with|on|to) (?:it|that|this)\W*$",
    re.IGNORECASE,
)
_FORMAL = re.compile(r"(?:do not|don['’]t|from now on|(?:all|every|we) [^.,]{0,60}\bmust)\b", re.IGNORECASE)
_QUESTION = re.compile(r"(?:what|why|who|how|which|should|shall|can|could|do we|is|are)['’s]*\b", re.IGNORECASE)
_MIN_WORDS, _SELF_CONTAINED_WORDS, _MAX_CHARACTERS = 2, 5, 400


class RuleMatch(NamedTuple):
    kind: str | None
    reason: str = ""
    """Why the sentence is not kept, if `kind` is None."""


def read(sentence: str, formal: bool = False) -> RuleMatch:
    """`formal` is for documents, where only a plain rule or an outright decision counts."""
    core = _FILLER.sub("", sentence, count=1)
    unquoted = re.sub(r'"[^"]*"|“[^”]*”', '""', core)
    if len(set(stems(sentence))) < _MIN_WORDS and not _STANDING.search(core):
        return RuleMatch(None, "it is small talk, or too short to stand alone")
    if "?" in unquoted or _QUESTION.match(core):
        return RuleMatch(None, "it is a question")
    if len(sentence) > _MAX_CHARACTERS or _NOT_PROSE.search(core):
        return RuleMatch(None, "it is pasted output, or too long for one claim")
    reminded = bool(re.match(r"\W*(?:please )?remember(?: that|:)", sentence, re.IGNORECASE))
    kind = DECISION if _SETTLED.search(unquoted) else PREFERENCE if _is_rule(unquoted, formal, reminded) else None
    if not kind:
        return RuleMatch(None, "it lays down no rule, and settles nothing")
    for pattern, reason in (
        (_FOR_NOW, 'it is only for the moment ("{}")'),
        (_UNSURE, 'it is not settled ("{}")'),
        (_HEARSAY, 'it is somebody else\'s word, or of the past ("{}")'),
    ):
        if (match := pattern.search(unquoted)) and not (kind == DECISION and match[0].lower() == "today"):
            return RuleMatch(None, reason.format(match[0]))
    return RuleMatch(kind)


def is_output(message: str) -> bool:
    log_line = r"\W*(?:\w+: )?(?:warning|error|fatal|FAILED|Traceback|npm ERR)\b[:! ](?![\w ]*\bmessages)"
    return bool(re.match(log_line, message))


def leans_back(sentence: str) -> bool:
    """Whether a sentence means nothing without the one before it."""
    core = _FILLER.sub("", sentence, count=1)
    short = len(set(stems(core))) < _SELF_CONTAINED_WORDS or core.lower().startswith(("they ", "it "))
    vague = _VAGUE.match(core) or re.match(r"thats\b|goes for\b|no exceptions|\w+ requirement", core, re.IGNORECASE)
    return bool(vague) and (short or not re.search("[,:]", core))


def _is_rule(core: str, formal: bool, reminded: bool) -> bool:
    if quantifier := _QUANTIFIED.search(core):
        before = core[: quantifier.start()]
        commanded = re.fullmatch(r"(?:.*[,;:—] *)?(?:(?:and|but|please|we|you)\s+)*", before, re.IGNORECASE)
        if re.search(r"\b(?:must|should|shall)\s+$", before) or (commanded and not _HAPPENS.search(core)):
            return True
    if formal:
        return bool(_FORMAL.match(core))
    if reminded or _STANDING.search(core) or _OBLIGED.match(core):
        return True
    forbids = _FORBIDS.match(core)
    verb = re.match(r"[A-Za-z]+(?<![^s]s)\b", core[forbids.end() if forbids else 0 :])
    # "Rename it in all files" is one job, and "Run the linter before every commit" a rule.
    specific = re.search(r"\b(?:it|th[ae]se|those|them|files|places|I|(?:this|that)(?! (?:repo|project|code)))\b", core)
    return bool(verb and stem(verb[0].lower()) in VERBS and not specific and (forbids or _EACH_TIME.search(core)))
