"""Puts our entries into a host's settings, and takes them out again, leaving all else byte for byte."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from bywhom.core.hosts.entries import HOOK
from bywhom.core.hosts.jsonc import Document, Step

_OUR_COMMAND = re.compile(rf"""(?:'[^']*{HOOK}'|"[^"]*{HOOK}\S*"|\S*{HOOK}\S*) \w+ \w+(?: \|\| echo '{{}}')?""")
# Our table with those within it, and the line end that was put before it.
_TABLE = re.compile(
    r"(?:(?<=\n)\r?\n|\r?\n(?=[^\n]*(?:\n[^\[\n][^\n]*)*\n?\Z))?"
    r"(?<![^\n])[ \t]*\[mcp_servers\.bywhom(?:\.[^\]\n]+)?\].*\n?"
    r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\[#\s].*\n?)*"
)


class HostConfig:
    """A JSON file. `empties` has the text of each object or list that was there, and empty, before we added to it."""

    def __init__(self, text: str | None, empties: dict[str, str]) -> None:
        self._empties, blank = empties, not (text or "").strip("\ufeff \t\r\n")
        self._document, self._original = Document("{}\n" if blank else text or ""), text
        self._is_blank = blank

    @property
    def text(self) -> str | None:
        """None if nothing is left of a file that we made."""
        text = self._document.text
        if self.get():
            return text
        was = (
            self._original
            if self._is_blank or not Document(self._original or "").get(())
            else self._empties.pop("", None)
        )
        # A comment may have been added since.
        return was if "".join(text.split()).strip("\ufeff") in ("{}", "".join((was or "").split())) else text

    def get(self, *path: Step) -> Any:
        return self._document.get(path)

    def set_hooks(self, items: dict[str, dict[str, Any]]) -> None:
        """Ours are those that run our command and nothing else. With no items, they are all taken out."""
        for event in dict.fromkeys([*items, *(self.get("hooks") if isinstance(self.get("hooks"), dict) else ())]):
            wanted = [items[event]] if event in items else []
            if [self.get(*path) for path in self._hooks(event)] != wanted:
                for path in reversed(list(self._hooks(event))):
                    self.remove(path)
                if event in items:
                    self.add(("hooks", event), items[event], listed=True)

    def set_server(self, path: Sequence[str], entry: dict[str, Any]) -> None:
        """What the user has added to our entry stays."""
        held = self.get(*path)
        if (wanted := (held if isinstance(held, dict) else {}) | entry) != held:
            self.remove(path)
            self.add(path, wanted)

    def add(self, path: Sequence[str], value: Any, listed: bool = False) -> None:
        if not self.get() and self.text is not None and self._document.text in (self._original, "{}\n"):
            self._empties.setdefault("", self.text)
        for n in range(1, len(path) + 1):
            if self.get(*path[:n]) in ({}, []):
                self._empties["/".join(path[:n])] = self._document.source(path[:n]) or ""
        self._document.add(path, value, listed)

    def remove(self, path: Sequence[Step]) -> None:
        """With whatever held only that, unless it was there before."""
        if self._document.source(path) is None:
            return
        self._document.remove(path)
        if len(path) > 1 and not self.get(*path[:-1]):
            if was := self._empties.pop("/".join(map(str, path[:-1])), None):
                self._document.rewrite(path[:-1], was)
            else:
                self.remove(path[:-1])

    def _hooks(self, event: str) -> Iterator[tuple[Step, ...]]:
        def is_ours(handler: object) -> bool:
            return isinstance(handler, dict) and bool(_OUR_COMMAND.fullmatch(str(handler.get("command"))))

        items = self.get("hooks", event)
        for n, item in enumerate(items if isinstance(items, list) else ()):
            handlers = item["hooks"] if isinstance(item, dict) and isinstance(item.get("hooks"), list) else [item]
            if handlers and all(map(is_ours, handlers)):
                yield "hooks", event, n
            else:
                yield from (("hooks", event, n, "hooks", m) for m, handler in enumerate(handlers) if is_ours(handler))


def with_table(text: str | None, entry: dict[str, Any] | None) -> str | None:
    """Codex's TOML with our server, or given None without it. It raises `ValueError` rather than change more."""

    def parted(toml: str) -> tuple[dict[str, Any], Any]:
        rest = tomllib.loads(toml.removeprefix("\ufeff"))
        servers = rest.setdefault("mcp_servers", {})
        return rest, servers.pop("bywhom", None) if isinstance(servers, dict) else None

    others, held = parted(text or "")
    wanted = entry and (held or {}) | entry
    if wanted == held:
        return text
    result = _TABLE.sub("", text or "")
    if wanted:
        import tomli_w

        table = ("\n" if result else "") + tomli_w.dumps({"mcp_servers": {"bywhom": wanted}})
        result += table.replace("\n", "\r\n") if "\r\n" in result else table
    if parted(result) != (others, wanted):
        raise ValueError("its mcp_servers are not laid out as tables")
    return result or None
