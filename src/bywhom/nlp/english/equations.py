"""Sentences which say that two names are of one thing."""

import re
from collections.abc import Iterator

_NAME = r"[\"“'‘]?((?:[A-Z0-9][\w.+#/-]*)(?: [A-Z0-9][\w.+#/-]*){0,4}|[\w][\w.+#/-]*)[\"”'’]?"
_CUE = (
    r"(?:(?:which |that )?(?:is|was|are|has been|have been) )?(?:(?:also|now|formerly|previously|internally"
    r"|better) (?:known as|called|named)|known as|renamed(?: to| as)?|a\.?k\.?a\.?|short for|another name for"
    r"|an alias (?:for|of)|the (?:same (?:\w+ )?as|(?:old|new|code ?|nick)\s?name (?:for|of))|codenamed)|stands for"
    r"|formerly"
)
_ALIAS = re.compile(rf"(?:,? \(?|\()(?:{_CUE}),? (?:the |our )?")
_RENAMED = re.compile(r"\b[Rr]enamed (?:the |our )?(.{1,60}?) to (?:the )?")
_INITIALS = re.compile(r"((?:[\w-]+ ){2,7})\(([A-Z]{2,7})\)")
_SAME = re.compile(r"(?:^|, )(?:[Tt]he )?(.{1,60}?) and (?:the )?(.{1,60}?) are (?:one and )?the same\b(?! \w+ as)")
_DOUBT = re.compile(
    r"\?|\b(?:not|never|no|if|whether|might|may|could|should|would|will|maybe|perhaps|probably|think|wrongly"
    r"|mistaken\w*|unlike|propos\w+|heard?|told|says?|said|claims?|apparently|supposedly|rumou?r\w*|guess|seems?)\b|n['’]t",
    re.IGNORECASE,
)
_MAX_NAME_WORDS = 5


def equations(sentence: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yields the candidate names on each side of an equation. The first is likeliest; others may match a known name."""
    if _DOUBT.search(sentence):
        return
    for match in _ALIAS.finditer(sentence):
        yield _names_at_end(sentence[: match.start()]), _names_at_start(sentence[match.end() :])
    for match in _RENAMED.finditer(sentence):
        yield _names_at_start(match[1]), _names_at_start(sentence[match.end() :])
    for match in _SAME.finditer(sentence):
        yield _names_at_end(match[1]), _names_at_start(match[2])
    for match in _INITIALS.finditer(sentence):
        words = match[1].split()[-len(match[2]) :]
        if "".join(word[0] for word in words).upper() == match[2]:
            yield [" ".join(words)], [match[2]]


def _names_at_end(text: str) -> list[str]:
    words = re.split(r"[,;:(]", text)[-1].split()[-_MAX_NAME_WORDS:]
    name = re.search(rf"(?:^| )(?!(?:The|Our|An?) ){_NAME}$", " ".join(words))
    return _candidates(name, [words[n:] for n in range(len(words))], words)


def _names_at_start(text: str) -> list[str]:
    words = re.split(r"[,;:()]", text)[0].split()[:_MAX_NAME_WORDS]
    return _candidates(re.match(_NAME, " ".join(words)), [words[:n] for n in range(len(words), 0, -1)], words)


def _candidates(name: re.Match[str] | None, runs: list[list[str]], words: list[str]) -> list[str]:
    found = [name[1]] if name else []
    # In "the billing service", a common noun follows the name.
    if len(words) > 1 and words[-1].islower():
        runs += [run[:-1] for run in runs if run[-1:] == words[-1:] and len(run) > 1]
    names = (text.strip("\"“”'‘’.") for text in (*found, *map(" ".join, runs)))
    return list(dict.fromkeys(filter(None, names)))
