"""The marker around text that bywhom gives to an agent, by which it knows that text when it comes back."""

import re

OURS = re.compile(r"\[bywhom\].*?(?:\[/bywhom\]|\Z)", re.DOTALL)
