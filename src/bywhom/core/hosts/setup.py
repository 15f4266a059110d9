"""`setup`: registers the server, the hooks and the skill with each host, or takes them out."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from bywhom.base.disk import replace_text
from bywhom.base.errors import InvalidInput, NotFound
from bywhom.base.hosts import HOOKED_HOSTS, Host
from bywhom.base.paths import home
from bywhom.base.records.reports import SetupReport
from bywhom.core.hosts import entries
from bywhom.core.hosts.files import FileChanges
from bywhom.core.hosts.host_config import HostConfig, with_table


class HostSetup:
    """Sets up hosts for a project, or for the user if `project` is None."""

    def __init__(self, project: Path | None, remove: bool) -> None:
        self._project, self._remove, self._changes = project, remove, FileChanges()
        # For each file and folder, what was in it that held nothing. `--remove` leaves those, and prunes the rest.
        self._record, self._empties = home() / "setup.json", dict[str, dict[str, str]]()
        with suppress(OSError, ValueError, TypeError, AttributeError):
            self._empties = {path: dict(existing) for path, existing in json.loads(self._record.read_bytes()).items()}

    def run(self, names: Sequence[str], dry_run: bool) -> SetupReport:
        hosts = self._choose_hosts(names)
        for host in hosts:
            self._set_hooks(host)
            self._set_server(host)
        others = (host for host in HOOKED_HOSTS.values() if self._remove and self._is_set_up(host))
        kept = {host.skill_file(self._project).resolve() for host in others}
        for path in dict.fromkeys(host.skill_file(self._project) for host in hosts):
            if path.resolve() not in kept:
                self._set_own_file(path, entries.skill(), "the skill")
        edits = [edit for edit in self._changes.edits() if not (self._remove and edit.action == "unchanged")]
        if not dry_run:
            self._apply([Path(edit.path) for edit in edits])
        return SetupReport([host.name for host in hosts], edits, [] if self._remove else self._notes(hosts), dry_run)

    def _choose_hosts(self, names: Sequence[str]) -> list[Host]:
        known = {name: host.name for host in HOOKED_HOSTS.values() for name in (host.name, host.agent)}
        if unknown := [name for name in names if name not in known]:
            raise InvalidInput(f"there is no host named {unknown[0]!r}; the hosts are {', '.join(HOOKED_HOSTS)}")
        found = [host for host in HOOKED_HOSTS.values() if self._remove or host.is_installed(self._project)]
        if not names and not found:
            raise NotFound(f"no coding host was found; name one of {', '.join(HOOKED_HOSTS)}")
        return [HOOKED_HOSTS[name] for name in dict.fromkeys(known[name] for name in names)] or found

    def _program(self, name: str) -> str:
        return name if self._remove else entries.program(name, portable=bool(self._project))

    def _set_hooks(self, host: Host) -> None:
        path, command = host.root(self._project) / host.hooks, self._program(entries.HOOK)
        if not host.events:
            return self._set_own_file(path, entries.plugin(host, command), "the plugin")
        if self._remove and not self._is_set_up(host):
            return None
        with self._settings(path, "hooks") as settings:
            # Cursor refuses a file with no version.
            empties = self._empties.setdefault(str(path), {})
            if host.name == "cursor" and not self._remove and settings.get("version") is None:
                settings.add(["version"], 1)
                empties["version"] = "ours"
            settings.set_hooks({} if self._remove else entries.hooks(host, command))
            if self._remove and empties.pop("version", "") and not settings.get("hooks"):
                settings.remove(["version"])
        return None

    def _set_server(self, host: Host) -> None:
        path, entry = host.servers_file(self._project), entries.server(host, self._program("bywhom"))
        if self._remove and "bywhom" not in (self._changes.text(path) or ""):
            return
        if path.suffix == ".toml":
            with _parsing(path):
                text = with_table(self._changes.text(path), None if self._remove else entry)
                self._changes.set(path, text, "the MCP server")
            return
        with self._settings(path, "the MCP server") as settings:
            places = entries.server_paths(host)
            wanted = places[0]
            if len(places) > 1 and (settings.get("mcp", "servers") is not None or entries.is_second_version(host)):
                wanted = places[1]
            for place in places:
                if self._remove or place != wanted:
                    settings.remove(place)
                else:
                    settings.set_server(place, entry)

    def _set_own_file(self, path: Path, text: str, what: str) -> None:
        existing = self._changes.text(path)
        if existing is None or entries.MARK in existing:
            self._changes.set(path, None if self._remove else text, what)
        elif not self._remove:
            raise InvalidInput(f"{path} is not one that bywhom wrote; move it away, and run this again")

    def _is_set_up(self, host: Host) -> bool:
        return entries.HOOK in (self._changes.text(host.root(self._project) / host.hooks) or "")

    @contextmanager
    def _settings(self, path: Path, what: str) -> Iterator[HostConfig]:
        with _parsing(path):
            yield (settings := HostConfig(self._changes.text(path), self._empties.setdefault(str(path), {})))
            self._changes.set(path, settings.text, what)

    def _apply(self, paths: list[Path]) -> None:
        top = self._project or Path.home()
        folders = sorted({folder for path in paths for folder in path.parents if top in folder.parents}, reverse=True)
        for folder in () if self._remove else folders:
            if folder.is_dir() and not any(folder.iterdir()):
                self._empties[str(folder)] = {"": ""}
        self._changes.apply()
        for folder in folders if self._remove else ():
            if str(folder) not in self._empties:
                with suppress(OSError):
                    folder.rmdir()
        replace_text(self._record, json.dumps({path: existing for path, existing in self._empties.items() if existing}))

    def _notes(self, hosts: list[Host]) -> list[str]:
        notes = [f"Start {host.title} again{host.next_step and f', and {host.next_step}'}." for host in hosts]
        if self._project and os.path.isabs(self._program(entries.HOOK)):  # noqa: PTH117
            notes.append(
                "These files name a path on this machine. To commit them, install bywhom with pipx or uv first."
            )
        if not self._project:
            notes.append("The hooks take transcripts only in projects that have a store.")
        return notes


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    except ValueError as error:
        raise InvalidInput(f"{path}: {error}; nothing was changed, so mend it and run this again") from error
