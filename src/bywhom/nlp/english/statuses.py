"""The words for the statuses of a document, as its fields give them and as people ask for them."""

import re

from bywhom.nlp.english.cues import any_of

_PROPOSED = r"propos(?:ed|als?)|drafts?|(?:in|under) review"
_OPEN = r"pending|open|wip|undecided|unresolved|a?waiting|(?:in|under) (?:discussion|progress)|^rfc"
_REJECTED = r"reject(?:ed)?|declined?|abandon(?:ed)?|turned down|withdrawn"
ENDED = r"super[sc]eded|replaced|deprecated|obsolete|outdated|retired|withdrawn|reverted|reversed|rolled[ -]back"

PROPOSED, REJECTED = any_of(_PROPOSED), any_of(_REJECTED)
UNDECIDED = any_of(f"{_PROPOSED}|{_OPEN}")
"""Wider than `PROPOSED`. A ticket that is open has not been decided, but its facts are not in doubt."""
RETIRED = any_of(f"(?<!not )(?:{ENDED}|amended by)")
ACCEPTED = any_of("accepted|approved|active|in force|adopted")
NOT_IN_FORCE = re.compile(rf"\bstatus\W{{1,6}}({_PROPOSED}|{_REJECTED}|{ENDED})\b", re.IGNORECASE)
OF_A_STATUS = any_of(f"{_PROPOSED}|{_REJECTED}|{ENDED}|status|was|were")
"""Shows that a statement is about how a document stands or stood, and does not give its content as fact."""
