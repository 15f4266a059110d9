"""What the recorded claims add up to, for one reader on one date. It is worked out when read, and never stored."""

from bywhom.core.state.claim_state import Book
from bywhom.core.state.histories import Life, Weight
from bywhom.core.state.naming import Group

__all__ = ["Book", "Group", "Life", "Weight"]
