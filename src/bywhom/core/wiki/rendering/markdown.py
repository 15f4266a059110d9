"""Stored text as Markdown that only shows it: no HTML, link, picture, footnote or heading of its own."""

import posixpath
import re
from itertools import groupby

from bywhom.base.text.markup import BULLET, plain
from bywhom.base.text.sentences import pieces

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\](?:\([^()\s]*(?: \"[^\"]*\")?\)|\[\w*\])")
_SPECIAL = re.compile(
    r"[\\`*<\[\]|~$]|(?<!\w)_|_(?!\w)|(?<!\S)#|&(?=#?\w+;)|%(?=%)|=(?==)|^[-+>=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?!\S)"
)


def inline(text: str) -> str:
    """The text on one line. Code keeps its backticks, and a link keeps only its words."""
    parts = re.split(r"(`(?:[^`|]|(?<=\\)\|)+`)", _LINK.sub(r"\1", " ".join(_CONTROL.sub(" ", text).split())))
    bare = (part if n % 2 else _SPECIAL.sub(r"\\\g<0>", part.replace("**", "")) for n, part in enumerate(parts))
    return "".join(bare).replace("\\`\\`", "")


def blocks(text: str, after: str) -> str:
    """The text with its lists, tables and code. `after` follows its last words that are not code or a table."""
    made: list[tuple[str, str]] = []
    for _, group in groupby(pieces(text), lambda piece: piece.block):
        held = list(group)
        raw, kind = text[held[0].start : held[-1].end], held[0].kind
        margin = text[text.rfind("\n", 0, held[0].start) + 1 : held[0].start]
        previous = made[-1][0] if made else None
        is_indented = kind == "sentence" and margin.startswith(("    ", "\t"))
        if kind == "code" or (is_indented and previous not in (None, "item")):
            code = re.sub(r"(?m)^\s*(?:```|~~~).*\n?", "", _CONTROL.sub(" ", raw)).replace(f"\n{margin}", "\n")
            made.append(("code", f"```\n{code.strip(chr(10))}\n```"))
        elif kind == "row":
            cells = [inline(cell) for cell in re.split(r"(?<!\\)\|", raw.strip().strip("|"))]
            rule = "" if previous == "row" else f"\n|{' --- |' * len(cells)}"
            made.append(("row", f"| {' | '.join(cells)} |{rule}"))
        elif kind == "item" and (bullet := BULLET.match(raw)):
            number = re.match(r"\d+\.|-", re.sub(r"^[*+•]", "-", bullet[0].strip()))
            box = re.search(r"\[[ xX]\] ", bullet[0])
            indent = "    " if previous == "item" and len(margin) > max(2, _first_margin(text)) else ""
            marker = f"{number[0] if number else '-'} {box[0] if box else ''}"
            made.append(("item", indent + marker + inline(raw[bullet.end() :])))
        elif kind != "rule":
            made.append(("sentence", inline(raw)))
    if (last := next((n for n in reversed(range(len(made))) if made[n][0] in ("sentence", "item")), None)) is None:
        made.append(("sentence", f"Source:{after}"))
    else:
        made[last] = made[last][0], made[last][1] + after
    runs = groupby(made, lambda one: one[0])
    return "\n\n".join(("\n" if kind in ("item", "row") else "\n\n").join(one for _, one in run) for kind, run in runs)


def flattened(text: str) -> str:
    """The text's words, without the marks of tables and code."""
    kept = re.sub(r"(?m)^\s*(?:(?:```|~~~)\w*|\|[-:| ]+\|)\s*$", "", text)
    return plain(re.sub(r"(?m)^\|(.*)\|\s*$", lambda row: re.sub(r"\s*(?<!\\)\|", ",", row[1]).rstrip() + ";", kept))


def with_addresses(text: str) -> str:
    """A person's own link would be lost with only its words kept, so its address is shown as code."""
    return re.sub(r"(?<!!)\[([^\[\]]{1,300})\]\((https?://[^()\s`|]+)\)", r"\1 (`\2`)", text)


def link(title: str, source: str, target: str) -> str:
    """A link from one path in a bundle to another. It is relative, so that it works wherever the bundle is."""
    return f"[{inline(title)}]({posixpath.relpath(target, posixpath.dirname(source) or '.')})"


def _first_margin(text: str) -> int:
    first = re.search(r"(?m)^( *)(?:[-*+•]|\d+[.)]) ", text)
    return len(first[1]) + 1 if first else 0
