"""Chinese and Japanese, which are written without spaces."""

import re

UNSPACED_LANGUAGES = ("zh", "ja")
# One of their characters says about as much as this many letters.
DENSITY = 3


def is_unspaced(character: str) -> bool:
    """Whether it is Han, kana, or one of their full-width marks."""
    return "\u3000" <= character <= "\u9fff" or "\uff00" <= character <= "\uff9f" or character >= "\U00020000"


def size_in_letters(text: str) -> int:
    """How long the text would be in an alphabet."""
    return len(text) if text.isascii() else len(text) + (DENSITY - 1) * sum(map(is_unspaced, text))


def joined(text: str) -> str:
    """Without the line ends that fall between two such characters, where they stand for no space."""
    if text.isascii():
        return text

    def gap(match: re.Match[str]) -> str:
        return match[1] if is_unspaced(match[1]) and is_unspaced(match[2]) else match[0]

    return re.sub(r"(\S)[ \t]*\n[ \t]*(?=(\S))", gap, text)


def one_line(text: str) -> str:
    return " ".join(joined(text).split())
