"""Layer 4: what entailment models overlook. Each rule looks at the unit that seems to support the statement.

A rule can only withhold support. It fires on words that qualify the evidence, when the statement keeps no trace
of them.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bywhom.language.stems import is_past, stems
from bywhom.language.units import Unit, spoken


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})(?!\w)", re.IGNORECASE)


NEGATION = _words(
    r"not|no|never|none|nobody|nothing|neither|nor|cannot|without|\w+n['’]t|unable|forbidden|prohibited|banned"
    r"|disabled?|against|reject\w*|declin\w+|refus\w+|turned down|ruled out"
)
_CONDITION = _words(
    r"only (?:if|when|for|in|on|with|after|during|while|once|to)|(?<!even )(?<!as )if|unless|provided(?: that| the"
    r"| you| we| it)"
    r"|as long as|so long as|subject to|on condition|assuming|except|pending|contingent on|conditional on|^once"
    r"|once(?= \w+ \w+s\b| the| we| it)"
)
_ONLY_THERE = re.compile(r"\b(?:for|in|on|during|to) ((?:[\w-]+ ){1,3})only\b", re.IGNORECASE)
_CONDITIONAL = _words(r"if|unless|except|provided|depend\w*|subject to|conditional\w*|some(?:times)?|certain")
_HEDGE = _words(
    r"might|(?-i:may) (?:be|have|well)|could (?:be|have)|probably|possibly|perhaps|maybe|(?<!most )likely|presumably"
    r"|seems?|appears? to|looks like|suspect\w*|(?:I|we) (?:think|believe|guess|assume|reckon|hope)|my guess|not sure"
    r"|unsure|unconfirmed|hopefully|hypothesis|iirc|afaik"
)
_HEDGED = _words(
    r"might|may|could|can|probabl\w+|possibl\w+|perhaps|maybe|likely|seem\w*|appear\w*|suspect\w*|think\w*|thought"
    r"|believ\w+|guess\w*|assum\w+|hop\w+|unconfirmed|potential\w*|hypothes\w+|unsure|expect\w*"
)
_HEARSAY = _words(
    r"rumou?r\w*|(?:I|we|he|she|they)(?:['’](?:ve|d)| have| had| just)? (?:heard|hear)|^heard|heard (?:that|from)"
    r"|I (?:read|saw) (?:on|that|somewhere)|told (?:me|us)|tells (?:me|us)|(?:I|we)(?: was| were|['’]m|['’]re) told"
    r"|word is|word on"
    r"|claim(?:s|ed) (?:that|to|the|we|it|they|he|she|their|our)|alleg(?:e[sd]?|edly|ing|ations?)|(?:pinch"
    r"|grain) of salt|supposedly|apparently|reportedly|grapevine"
    r"|speculat\w+|gossip|people (?:say|are saying)|(?:someone|somebody) (?:said|says|mentioned)|thinks|believes"
    r"|insists"
)
_REPORT = _words(r"according to|says|said|reports|reported|mentioned|claims|claimed")
_UNVERIFIED = _words(
    r"(?:not|n['’]t|yet to|no one has|nobody has)(?: \w+){0,2} (?:verif|confirm|check|test|retest|reproduc|sure"
    r"|seen)\w*"
    r"|\w+n['’]t(?: \w+){0,2} (?:verif|confirm|check|test|retest|reproduc|sure|seen)\w*"
    r"|unverified|unconfirmed|no idea|still (?:check|investigat|look)\w+|I doubt|no evidence"
)
_ATTRIBUTED = _words(
    r"rumou?r\w*|hear\w*|told|tell\w*|claim\w*|alleg\w+|suppos\w+|apparently|report\w*|according|sa(?:ys?|id)|think\w*"
    r"|thought|believ\w+|state[sd]|mention\w+|insist\w+|speculat\w+|complain\w+|accus\w+|consider\w+"
)
_PLAN = _words(
    r"will|\w+['’]ll|going to|gonna|about to|plan(?:s|ned|ning)? (?:to|on|for)|intend\w* to|aim(?:s|ing)? to|hop\w+ to"
    r"|wants? to|needs? to|should|ought to|let['’]s|scheduled (?:for|to)|due (?:to be|on|by|next)|yet to|meant to"
    r"|supposed to|to-?do|action item|next steps?|to follow|propos(?:e|es|al|ing)|drafted|draft|awaiting"
    r"|waiting (?:for|on)"
    r"|in review|under review|wip|next (?:week|month|sprint|quarter|year)|tomorrow"
)
_PENDING = _words(r"to-?do|action items?|next steps|to follow|awaiting|still waiting|for (?:comments?|signature)")
_PLANNED = _words(
    r"will|would|going to|plan\w*|inten\w+|aim\w*|hop\w+|want\w*|need\w*|should|must|schedul\w+|due|yet|propos\w+"
    r"|draft\w*"
    r"|await\w+|waiting|review\w*|decid\w+|agree\w*|cho(?:se|sen)|settled|picked|ask\w+|expect\w+|suggest\w+|offer\w+"
    r"|promis\w+|announc\w+|assign\w+|to be|set to|next|tomorrow"
)
_DONE = _words(r"done|did|finished|completed?|merged|shipped|deployed|landed|fixed|now live|is live|sent|signed")
_STATES = "(?:signed|approved|merged|deployed|released|shipped|live|done|finished|completed?|fixed|paid|sent|published)"
_UNSETTLED = re.compile(
    r"\bstatus\W{1,6}(proposed|draft|rejected|declined|withdrawn|abandoned|in review|under review)\b", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"\W*(?:(?:hm+|um+|uh+|oh|well|sorry|actually|honestly|please)\W+)*"
    r"(?:no(?!\w| (?:objection|problem|worr|issue|concern|complaint|doubt|blocker))|nope|nah|never|not\b(?! a problem"
    r"| bad)"
    r"|(?:absolutely|definitely|certainly|let['’]s|I['’]d rather|rather|better|afraid|I['’]m afraid) not|do(?:n['’]t"
    r"| not)\b"
    r"|(?:I|we) (?:do(?:n['’]t| not)|can['’]?t|cannot|won['’]t|should(?:n['’]t| not)|disagree|object)\b|bad idea|veto"
    r"|(?<=-)1\b|hard (?:no|pass)|overkill|too (?:risky|expensive|slow|late|early|much)|rejected|denied|negative"
    r"|(?:[^.?!]{0,60}\W)?(?:keep|leave) (?:it|that|them|things)\b|(?:[^.?!]{0,60}\W)?(?:stick|stay)(?:ing)? (?:with"
    r"|on))",
    re.IGNORECASE,
)
_PROPOSAL = _words(
    r"let['’]s|shall|should|could|can|how about|what about|why not|propos\w+|suggest\w*|like to|want to|['’]ll"
)
_PROPOSED = _words(r"propos\w+|suggest\w+|ask\w+|offer\w+|wonder\w+|question\w*|wanted")
_PARTLY = _words(
    r"most(?:ly)?|some(?:times)?|many|several|a few|usually|often|typically|generally|(?:almost|nearly) \w+"
)
_WHOLLY = _words(r"(?<!almost )(?<!nearly )(?:all|every\w*|always|each|entire\w*)")
_CLAUSE = re.compile(
    r";|\s[-–—]\s|,\s+(?=(?:but|and|so|while|whereas|which|though|although)\b)|\s(?=(?:but|because)\b)"
)
# How many words on a marker is taken to govern; half as many back.
_REACH = 16


@dataclass(frozen=True)
class Doubt:
    reason: str
    refutes: bool = False
    """The evidence says the opposite, and does not merely fall short."""


@dataclass(frozen=True)
class Support:
    """A statement beside the unit that seems to support it, and the units around that."""

    statement: str
    unit: Unit
    before: list[Unit]
    after: list[Unit]

    @property
    def clause(self) -> str:
        """The part of the unit that the statement draws on."""
        wanted = set(stems(self.statement))
        return max(_CLAUSE.split(self.unit.words), key=lambda clause: len(wanted & set(stems(clause))))

    def under(self, marker: re.Pattern[str]) -> re.Match[str] | None:
        """The marker in the clause, if the statement draws on the words near it, and not just on some aside."""
        clause, wanted = self.clause, set(stems(self.statement))
        for match in marker.finditer(clause):
            near = clause[: match.start()].split()[-_REACH // 2 :] + clause[match.start() :].split()[:_REACH]
            if 3 * len(wanted & set(stems(" ".join(near)))) >= min(len(wanted), 9):
                return match
        return None

    def keeps(self, words: str) -> bool:
        """Whether the statement has anything of these words, beyond what the rest of the unit gives it."""
        own = set(stems(words)) - set(stems(self.unit.words.replace(words, " "))) - {"onli", "unless", "except"}
        return bool((own or set(stems(words))) & set(stems(self.statement)))


def doubt_about(support: Support) -> Doubt | None:
    return next(filter(None, (rule(support) for rule in _RULES)), None)


def turns_down(reply: str) -> bool:
    return bool(_REFUSAL.match(reply))


def _turned_down(support: Support) -> Doubt | None:
    unit, statement = support.unit, support.statement
    asks = unit.words.endswith("?")
    if _PROPOSED.search(statement) or not (asks or (unit.speaker and _PROPOSAL.search(unit.words))):
        return None
    replies = [other for other in support.after if other.speaker != unit.speaker or not unit.speaker]
    if not replies:
        return Doubt("the evidence only asks this") if asks else None
    if turns_down(replies[0].words) and not NEGATION.search(statement) and not NEGATION.search(support.clause):
        countered = {word for reply in replies if reply.block == replies[0].block for word in reply.stems}
        if set(stems(statement)) & (countered - unit.stems):
            # The statement is about the reply, not about what it refused.
            return None
        return Doubt(f'it was turned down: "{spoken(replies[0])}"', refutes=True)
    return None


def _condition(support: Support) -> Doubt | None:
    conditions = [other.words for other in support.after[:1] if other.limits_previous]
    if support.unit.lead is not None:
        conditions += [o.words for o in support.before if o.words.endswith(":") and _CONDITION.match(o.words)][-1:]
    words = support.unit.words
    for clause in (support.clause, *re.findall(r"\bbut (only\b.*|not (?:for|in|on|if|when)\b.*)", words)):
        if match := _ONLY_THERE.search(clause):
            conditions.append(match[0])
        elif (match := _CONDITION.search(clause)) or clause != support.clause:
            conditions.append(re.split(r",\s|\sthen\s", clause[match.start() if match else 0 :])[0])
    dropped = next((condition for condition in conditions if not support.keeps(condition)), None)
    if dropped and not _CONDITIONAL.search(support.statement):
        return Doubt(f'it drops a condition: "{dropped.rstrip(".")}"')
    return None


def _hearsay(support: Support) -> Doubt | None:
    nearby = " ".join(unit.words for unit in (support.unit, *support.after[:1]))
    match = support.under(_HEARSAY) or (_UNVERIFIED.search(nearby) and _REPORT.search(support.unit.words))
    if match and not _ATTRIBUTED.search(support.statement) and not _HEDGED.search(support.statement):
        return Doubt(f'the evidence passes on what others say ("{match[0]}")')
    return None


def _hedge(support: Support) -> Doubt | None:
    match = support.under(_HEDGE)
    if match and not _HEDGED.search(support.statement) and not _ATTRIBUTED.search(support.statement):
        return Doubt(f'the evidence is not sure of it ("{match[0]}")')
    return None


def _only_planned(support: Support) -> Doubt | None:
    statement = support.statement
    leads = [unit.words for unit in support.before if unit.words.endswith(":") and support.unit.lead is not None]
    labels = " ".join([*leads[-1:], support.unit.heading, support.unit.speaker or ""])
    match = support.under(_PLAN) or _PENDING.search(f"{labels} {support.unit.words}")
    if not match or _PLANNED.search(statement) or NEGATION.search(statement) or not _says_it_happened(statement):
        return None
    happened = set(stems(" ".join(word for word in re.findall(r"\w+", statement) if is_past(word))))
    told = (w for unit in (support.unit, *support.after) for w in re.findall(r"(?<!be )(?<!get )\b\w+", unit.words))
    if happened & set(stems(" ".join(word for word in told if is_past(word.lower())))):
        return None
    if any(
        _DONE.search(unit.words) and not NEGATION.search(unit.words) and not _PLAN.search(unit.words)
        for unit in support.after
    ):
        return None
    return Doubt(f'it tells of a plan, not of something done ("{match[0]}")')


def _not_accepted(support: Support) -> Doubt | None:
    match = _UNSETTLED.search(" ".join(unit.words for unit in (*support.before, support.unit, *support.after)))
    if match and not re.search(rf"\b(?:propos|draft|reject|review|status|{match[1][:5]})", support.statement, re.I):
        return Doubt(f'the status of the evidence is "{match[1]}"')
    return None


def _overstated(support: Support) -> Doubt | None:
    match, whole = support.under(_PARTLY), _WHOLLY.search(support.statement)
    if match and whole and not _WHOLLY.search(support.clause) and not _PARTLY.search(support.statement):
        return Doubt(f'the evidence says "{match[0]}", not "{whole[0]}"')
    return None


def _says_it_happened(statement: str) -> bool:
    """A past or a perfect tense. "Is capped" and its like state a rule as often as an event."""
    if re.search(rf"\b(?:was|were|(?:has|have|had) been|already|(?:is|are) (?:now )?{_STATES})\b", statement):
        return True
    words = re.findall(r"\w+", statement)
    return any(
        is_past(word)
        and not {"is", "are", "be", "get", "gets", "the", "a"} & set(words[max(0, n - 2) : n][-1:])
        and not {"is", "are"} & set(words[:n])
        for n, word in enumerate(words)
    )


_RULES: tuple[Callable[[Support], Doubt | None], ...] = (
    _turned_down,
    _condition,
    _hearsay,
    _hedge,
    _only_planned,
    _not_accepted,
    _overstated,
)
