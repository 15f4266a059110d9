"""The one definition of a negation."""

import re

NOT = r"not|no|never|none|nobody|nothing|neither|nor|cannot|without|\w+n['’]t|dont"
NEGATION = re.compile(rf"\b(?:{NOT})(?!\w)", re.IGNORECASE)
# "X, not Y" says X, and what it sets aside is no denial of that.
_SET_ASIDE = re.compile(r", (?:and |but )?(?:not|never) .*")


def is_negative(sentence: str) -> bool:
    return len(NEGATION.findall(_SET_ASIDE.sub("", sentence))) % 2 == 1
