"""What the recorded claims add up to, for one reader on one date. It is worked out when read, and never stored."""

from bywhom.state.book import Book
from bywhom.state.lives import Life, Weight
from bywhom.state.naming import Group

__all__ = ["Book", "Group", "Life", "Weight"]
