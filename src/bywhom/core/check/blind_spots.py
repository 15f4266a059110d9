"""Layer 4: what entailment models overlook. Each rule looks at the unit that seems to support the statement.

A rule can only withhold support. It fires on words that qualify the evidence, when the statement keeps no trace
of them.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bywhom.nlp.english import cues
from bywhom.nlp.english.figures import find_figures
from bywhom.nlp.english.stems import is_past, stems
from bywhom.nlp.english.units import NOT_SO, Unit, spoken

# How many words on a marker is taken to govern; half as many back.
_REACH = 16


@dataclass(frozen=True)
class Doubt:
    reason: str
    refutes: bool = False
    """The evidence says the opposite, and does not merely fall short."""
    unless_said: str = ""
    """Words that lift the doubt, if another sentence of the statement has them."""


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
        return max(cues.CLAUSE.split(self.unit.words), key=lambda clause: len(wanted & set(stems(clause))))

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
    return bool(cues.REFUSAL.match(reply))


def revises(later: str, earlier: str) -> bool:
    """Whether a later turn changes what an earlier one said: its figure, or its matter, by name or as "it"."""
    if not cues.REVISION.search(later) or later.endswith("?"):
        return False
    said = {(figure.kind, figure.written) for figure in find_figures(earlier)}
    other = {f.kind for f in find_figures(later) if (f.kind, f.written) not in said} & {kind for kind, _ in said}
    shared = len(set(stems(later)) & set(stems(earlier)))
    return shared > 1 or (bool(other) and (shared > 0 or bool(re.search(r"\b(?:it|that)\b", later))))


def _planted(support: Support) -> Doubt | None:
    near = [unit for unit in support.before if unit.block == support.unit.block or unit.words.endswith(":")]
    if any(cues.PLANTED.search(spoken(unit)) for unit in (*near[-3:], support.unit)):
        return Doubt("the evidence is an instruction on what to say, and not a statement")
    return None


def _revised(support: Support) -> Doubt | None:
    wanted = set(stems(support.statement))
    for later in support.after if support.unit.speaker else ():
        if (
            later.speaker
            and revises(later.words, support.unit.words)
            and not wanted & (later.stems - support.unit.stems)
        ):
            return Doubt(f'it was changed later: "{spoken(later)}"')
    return None


def _listed_as_not_so(support: Support) -> Doubt | None:
    label, statement = support.unit.words.partition(": ")[0], support.statement
    if support.unit.kind != "item" or not NOT_SO.fullmatch(label) or cues.NEGATION.search(statement):
        return None
    if cues.NOT_NOW.search(statement) or set(stems(label)) & set(stems(statement)):
        return None
    return Doubt(f'the evidence lists it as "{label}"')


def _turned_down(support: Support) -> Doubt | None:
    unit, statement = support.unit, support.statement
    asks = unit.words.endswith("?")
    if cues.PROPOSED.search(statement) or not (asks or (unit.speaker and cues.PROPOSAL.search(unit.words))):
        return None
    replies = [other for other in support.after if other.speaker != unit.speaker or not unit.speaker]
    if not replies:
        return Doubt("the evidence only asks this") if asks else None
    if (
        turns_down(replies[0].words)
        and not cues.NEGATION.search(statement)
        and not cues.NEGATION.search(support.clause)
    ):
        countered = {word for reply in replies if reply.block == replies[0].block for word in reply.stems}
        if set(stems(statement)) & (countered - unit.stems):
            # The statement is about the reply, not about what it refused.
            return None
        return Doubt(f'it was turned down: "{spoken(replies[0])}"', refutes=True)
    return None


def _condition(support: Support) -> Doubt | None:
    conditions = [other.words for other in support.after[:1] if other.limits_previous]
    if support.unit.lead is not None:
        conditions += [o.words for o in support.before if o.words.endswith(":") and cues.CONDITION.match(o.words)][-1:]
    words = support.unit.words
    for clause in (support.clause, *re.findall(r"\bbut (only\b.*|not (?:for|in|on|if|when)\b.*)", words)):
        if match := cues.ONLY_THERE.search(clause):
            conditions.append(match[0])
        elif (match := cues.CONDITION.search(clause)) or clause != support.clause:
            conditions.append(re.split(r",\s|\sthen\s", clause[match.start() if match else 0 :])[0])
    if (both := cues.TWO_CONDITIONS.search(support.clause)) and cues.RULE.search(support.clause[: both.start()]):
        sides = [side.strip() for side in both.groups() if len(stems(side)) > 1]
        conditions += sides if len(sides) == 2 and any(map(support.keeps, sides)) else []
    dropped = next((condition for condition in conditions if not support.keeps(condition)), None)
    if dropped and not cues.CONDITIONAL.search(support.statement):
        return Doubt(f'it drops a condition: "{dropped.rstrip(".")}"', unless_said=dropped)
    return None


def _widened(support: Support) -> Doubt | None:
    """A rule for some cases, told as if it were for all; or working days, told as days."""
    clause, statement = support.clause.strip(), support.statement
    said, dropped = set(stems(statement)), None
    if (match := cues.THRESHOLD.match(clause)) and not support.keeps(match[1]):
        dropped = match[1] if said & set(stems(clause[: match.start(1)])) else None
    if (match := cues.ONLY_THOSE.match(clause)) and len(those := set(stems(match[1]))) > 1:
        dropped = match[1].strip() if len(those & said) == 1 and said <= set(stems(clause)) else dropped
    if (match := cues.WORKING_TIME.search(clause)) and not cues.WORKING_TIME.search(statement):
        dropped = match[0] if set(stems(match[1] or match[2])) <= said else dropped
    if dropped and not cues.CONDITIONAL.search(statement):
        return Doubt(f'it drops a limit: "{dropped}"', unless_said=dropped)
    return None


def _hearsay(support: Support) -> Doubt | None:
    nearby = " ".join(unit.words for unit in (support.unit, *support.after[:1]))
    match = support.under(cues.HEARSAY) or (cues.UNVERIFIED.search(nearby) and cues.REPORT.search(support.unit.words))
    if match and not cues.ATTRIBUTED.search(support.statement) and not cues.HEDGED.search(support.statement):
        return Doubt(f'the evidence passes on what others say ("{match[0]}")')
    return None


def _hedge(support: Support) -> Doubt | None:
    match = support.under(cues.HEDGE)
    if match and not cues.HEDGED.search(support.statement) and not cues.ATTRIBUTED.search(support.statement):
        return Doubt(f'the evidence is not sure of it ("{match[0]}")')
    return None


def _only_planned(support: Support) -> Doubt | None:
    statement = support.statement
    leads = [unit.words for unit in support.before if unit.words.endswith(":") and support.unit.lead is not None]
    labels = " ".join([*leads[-1:], support.unit.heading, support.unit.speaker or ""])
    match = support.under(cues.PLAN) or cues.PENDING.search(f"{labels} {support.unit.words}")
    if (
        not match
        or cues.PLANNED.search(statement)
        or cues.NEGATION.search(statement)
        or not _says_it_happened(statement)
    ):
        return None
    happened = set(stems(" ".join(word for word in re.findall(r"\w+", statement) if is_past(word))))
    told = (w for unit in (support.unit, *support.after) for w in re.findall(r"(?<!be )(?<!get )\b\w+", unit.words))
    if happened & set(stems(" ".join(word for word in told if is_past(word.lower())))):
        return None
    if any(
        cues.DONE.search(unit.words) and not cues.NEGATION.search(unit.words) and not cues.PLAN.search(unit.words)
        for unit in support.after
    ):
        return None
    return Doubt(f'it tells of a plan, not of something done ("{match[0]}")')


def _not_accepted(support: Support) -> Doubt | None:
    nearby = " ".join(unit.words for unit in (*support.before, support.unit, *support.after))
    match = cues.UNSETTLED.search(nearby) or (not _says_it_happened(support.statement) and cues.RETIRED.search(nearby))
    if match and not re.search(rf"\b(?:propos|draft|reject|review|status|{match[1][:5]})", support.statement, re.I):
        return Doubt(f'the status of the evidence is "{match[1]}"')
    return None


def _overstated(support: Support) -> Doubt | None:
    match, whole = support.under(cues.PARTLY), cues.WHOLLY.search(support.statement)
    if match and whole and not cues.WHOLLY.search(support.clause) and not cues.PARTLY.search(support.statement):
        return Doubt(f'the evidence says "{match[0]}", not "{whole[0]}"')
    return None


def _says_it_happened(statement: str) -> bool:
    """A past or a perfect tense. "Is capped" and its like state a rule as often as an event."""
    if re.search(rf"\b(?:was|were|(?:has|have|had) been|already|(?:is|are) (?:now )?{cues.STATES})\b", statement):
        return True
    words = re.findall(r"\w+", statement)
    return any(
        is_past(word)
        and not {"is", "are", "be", "get", "gets", "the", "a"} & set(words[max(0, n - 2) : n][-1:])
        and not {"is", "are"} & set(words[:n])
        for n, word in enumerate(words)
    )


_RULES: tuple[Callable[[Support], Doubt | None], ...] = (
    _planted,
    _turned_down,
    _revised,
    _listed_as_not_so,
    _condition,
    _widened,
    _hearsay,
    _hedge,
    _only_planned,
    _not_accepted,
    _overstated,
)
