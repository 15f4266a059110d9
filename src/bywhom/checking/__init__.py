"""The check: whether evidence supports a statement. docs/check.md describes its four layers."""

from bywhom.checking.quotes import find_quote
from bywhom.checking.verdict import judge, judge_span

__all__ = ["find_quote", "judge", "judge_span"]
