"""Adds to and removes from a JSON file as text, so that its layout, order and comments stay as they were."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Step = str | int

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|[{}\[\]:,]|[^\s{}\[\]:,"/]+|\S', re.DOTALL)


@dataclass
class _Node:
    start: int
    end: int
    value: Any
    lead: int = 0
    """Where the node's key starts; in a list, where the node itself starts."""
    comma: int | None = None
    """Where the comma after it is."""
    children: dict[Step, "_Node"] = field(default_factory=dict)


class Document:
    """JSON text, which may have comments and trailing commas. Other text raises `ValueError`."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
        self._load(text)

    def get(self, path: Sequence[Step]) -> Any:
        node = self._find(path)
        return node and node.value

    def source(self, path: Sequence[Step]) -> str | None:
        node = self._find(path)
        return self.text[node.start : node.end] if node else None

    def rewrite(self, path: Sequence[Step], source: str) -> None:
        if node := self._find(path):
            self._load(self.text[: node.start] + source + self.text[node.end :])

    def add(self, path: Sequence[str], value: Any, listed: bool = False) -> None:
        """Sets a member that is not there, or if `listed` appends to the list that is. Missing parents are made."""
        depth = next(n for n in range(len(path), -1, -1) if self._find(path[:n]))
        node, missing = self._find(path[:depth]), path[depth:]
        assert node
        if not isinstance(node.value, dict if missing else list):
            raise ValueError(f"{'.'.join(path[:depth]) or 'it'} is not {'an object' if missing else 'a list'}")
        value = [value] if listed and missing else value
        for key in reversed(missing[1:]):
            value = {key: value}
        self._append(node, f"{json.dumps(missing[0])}: " if missing else "", value)

    def remove(self, path: Sequence[Step]) -> None:
        """The inverse of `add`, for one member or item."""
        node, parent, text = self._find(path), self._find(path[:-1]), self.text
        if not node or not parent:
            return
        before = [child.comma for child in parent.children.values() if child.start < node.start]
        comma = before[-1] if before else node.comma
        cuts = [(len(text[: node.lead].rstrip()), node.end), *([] if comma is None else [(comma, comma + 1)])]
        # A comment before it must keep its line end.
        gap = text[before[-1] or 0 if before else parent.start : node.lead]
        if "//" in gap and not text[node.end :].startswith((",", "\r", "\n")):
            cuts[0] = node.lead, node.end
        for start, end in sorted(cuts, reverse=True):
            text = text[:start] + text[end:]
        self._load(text)

    def _append(self, node: _Node, key: str, value: Any) -> None:
        text, last = self.text, max(node.children.values(), key=lambda child: child.start, default=None)
        own = self._indent_at(last.lead) if last else self._indent_at(node.start) + self._indent
        if last and "\n" not in text[node.start : last.lead]:
            added = f" {key}{json.dumps(value, ensure_ascii=False)}"
        else:
            written = f"\n{key}{json.dumps(value, indent=self._indent, ensure_ascii=False)}"
            added = written.replace("\n", self._newline + own)
        if last:
            self._load(f"{text[: last.end]},{added}{text[last.end :]}")
        else:
            inside = text[node.start + 1 : node.end - 1].rstrip()
            closing = self._newline + self._indent_at(node.start)
            self._load(text[: node.start + 1] + inside + added + closing + text[node.end - 1 :])

    def _indent_at(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _find(self, path: Sequence[Step]) -> _Node | None:
        node: _Node | None = self._root
        for step in path:
            node = node.children.get(step) if node else None
        return node

    def _load(self, text: str) -> None:
        self.text = text
        tokens = (token for token in _TOKEN.finditer(text) if not token[0].startswith(("//", "/*", "\ufeff")))
        try:
            self._root = self._parse(next(tokens), tokens)
        except (StopIteration, RecursionError):
            raise ValueError("it ends too soon") from None
        if extra := next(tokens, None):
            raise self._unexpected(extra)

    def _parse(self, first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
        if first[0] not in ("{", "["):
            try:
                return _Node(*first.span(), json.loads(first[0]))
            except ValueError:
                raise self._unexpected(first) from None
        node, closing = _Node(first.start(), 0, None), "}" if first[0] == "{" else "]"
        while (token := next(tokens))[0] != closing:
            key, lead = len(node.children), token.start()
            if closing == "}":
                if not token[0].startswith('"') or next(tokens)[0] != ":":
                    raise self._unexpected(token)
                key, token = self._parse(token, tokens).value, next(tokens)
            child = node.children[key] = self._parse(token, tokens)
            child.lead = lead
            if (token := next(tokens))[0] == closing:
                break
            if token[0] != ",":
                raise self._unexpected(token)
            child.comma = token.start()
        values = {key: child.value for key, child in node.children.items()}
        node.end, node.value = token.end(), values if closing == "}" else list(values.values())
        return node

    def _unexpected(self, token: re.Match[str]) -> ValueError:
        return ValueError(f"it is not JSON at line {self.text.count(chr(10), 0, token.start()) + 1}")
