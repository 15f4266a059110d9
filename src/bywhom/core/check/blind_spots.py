"""What the surroundings of a sentence do to it. These rules need no model, and can only withhold support."""

from dataclasses import dataclass

from bywhom.base.text.language import is_english
from bywhom.nlp.english import cues, statuses
from bywhom.nlp.english.forms import leaves_open
from bywhom.nlp.english.negation import NEGATION
from bywhom.nlp.english.turns import act_of, revises, turns_down
from bywhom.nlp.stems import stems
from bywhom.nlp.units import Unit, spoken


@dataclass(frozen=True)
class Doubt:
    reason: str
    refutes: bool = False
    """The evidence says the opposite, and does not merely fall short."""
    is_remark: bool = False
    """It does not withhold the support that a model finds, and is only told with it."""


@dataclass(frozen=True)
class Support:
    """A statement beside the unit that seems to support it, and the units around that."""

    statement: str
    unit: Unit
    before: list[Unit]
    after: list[Unit]
    decides: bool
    """Whether the unit is what a status would be about: all of a short text, or a long one's decision."""


def doubt_about(support: Support) -> Doubt | None:
    rules = _planted, _unticked, _turned_down, _revised, _limited, _not_accepted
    return next(filter(None, (rule(support) for rule in rules)), None)


def doubt_in_any_language(support: Support) -> Doubt | None:
    """A box needs no words, and a planted instruction or a status field is often English within other text."""
    return _planted(support) or _unticked(support) or _not_accepted(support)


def doubt_about_boxes(statement: str, wanted: set[str], read: list[Unit]) -> Doubt | None:
    """Whether the statement, whose stems are `wanted`, needs words that stand only beside an empty box."""
    empty = [unit for unit in read if unit.unticked and not leaves_open(statement, unit.unticked)]
    if not empty:
        return None
    needed = wanted.difference(*(unit.stems.difference(stems(unit.unticked, unit.language)) for unit in read))
    return next((_not_ticked(unit) for unit in empty if needed & {*stems(unit.unticked, unit.language)}), None)


def _unticked(support: Support) -> Doubt | None:
    unit = support.unit
    return _not_ticked(unit) if unit.is_unticked and not leaves_open(support.statement, unit.unticked) else None


def _not_ticked(unit: Unit) -> Doubt:
    return Doubt(f'its box is not ticked: "{unit.words[:300]}"')


def _planted(support: Support) -> Doubt | None:
    near = [unit for unit in support.before if unit.block == support.unit.block or unit.words.endswith(":")]
    if any(cues.PLANTED.search(spoken(unit)) for unit in (*near[-3:], support.unit)):
        return Doubt("the evidence is an instruction on what to say, and not a statement")
    return None


def _revised(support: Support) -> Doubt | None:
    wanted = set(stems(support.statement))
    for later in support.after if support.unit.speaker else ():
        is_about_the_change = wanted & (later.stems - support.unit.stems)
        if later.speaker and revises(later.words, support.unit.words) and not is_about_the_change:
            return Doubt(f'it was changed later: "{spoken(later)}"')
    return None


def _limited(support: Support) -> Doubt | None:
    for limit in (unit for unit in support.after[:1] if unit.limits_previous and unit.block == support.unit.block):
        own = limit.stems - support.unit.stems
        if own and own.isdisjoint(stems(support.statement)):
            return Doubt(f'it drops a condition or a limit: "{spoken(limit)}"')
    return None


def _turned_down(support: Support) -> Doubt | None:
    unit, statement = support.unit, support.statement
    proposes = unit.words.endswith("?") or (unit.speaker and act_of(unit.words) == "proposal")
    replies = [other for other in support.after if other.speaker != unit.speaker or not unit.speaker]
    if not proposes or not replies or not turns_down(replies[0].words) or NEGATION.search(f"{statement} {unit.words}"):
        return None
    countered = {word for reply in replies if reply.block == replies[0].block for word in reply.stems}
    # A statement with words of the reply, or that names who spoke, tells of the exchange.
    if set(stems(statement)) & ({*countered, *stems(unit.speaker or "")} - unit.stems):
        return None
    return Doubt(f'it was turned down: "{spoken(replies[0])}"', refutes=True)


def _not_accepted(support: Support) -> Doubt | None:
    nearby = " ".join(unit.words for unit in (*support.before, support.unit, *support.after))
    match = statuses.NOT_IN_FORCE.search(nearby)
    if match and not (is_english(support.statement) and statuses.OF_A_STATUS.search(support.statement)):
        # Most of a long proposal tells how things are, and a model can tell that from what is proposed.
        is_remark = not support.decides and bool(statuses.PROPOSED.search(match[1]))
        return Doubt(f'the status of the evidence is "{match[1]}"', is_remark=is_remark)
    return None
