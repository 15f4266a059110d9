"""Where each coding host keeps its settings. To add a host, add a row."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    agent: str
    """As it is recorded with what it writes."""
    programs: tuple[str, ...]
    folder: str
    """Within a project, and unless `home` says otherwise, within the user's."""
    hooks: str
    """Within the folder: a JSON file of hooks, or our plugin."""
    servers: str
    """Within the folder: the file that names MCP servers."""
    edit_tools: str = ""
    home: str = ""
    variable: str = ""
    """Moves the user's folder."""
    next_step: str = ""

    def root(self, project: Path | None) -> Path:
        """The project's folder for this host, or with None the user's."""
        if project:
            return project / self.folder
        if self.name == "opencode" and (moved := os.environ.get("XDG_CONFIG_HOME")):
            return Path(moved, "opencode")
        return Path(os.environ.get(self.variable) or Path.home() / (self.home or self.folder))

    def servers_file(self, project: Path | None) -> Path:
        if self.name == "claude":
            return (
                project / ".mcp.json" if project else Path(os.environ.get(self.variable) or Path.home(), ".claude.json")
            )
        path = (project if project and self.name == "opencode" else self.root(project)) / self.servers
        return commented if (commented := path.with_suffix(".jsonc")).exists() else path

    def skill_file(self, project: Path | None) -> Path:
        shared = (project or Path.home()) / ".agents"
        return (self.root(project) if self.name == "claude" else shared) / "skills" / "bywhom" / "SKILL.md"

    def program(self) -> str | None:
        return next(filter(None, map(shutil.which, self.programs)), None)

    def is_installed(self, project: Path | None) -> bool:
        return bool(self.program()) or self.root(None).is_dir() or self.root(project).is_dir()


HOSTS = {
    host.name: host
    for host in (
        Host(
            *("claude", "Claude Code", "claude-code", ("claude",), ".claude", "settings.json", ""),
            edit_tools="Edit|Write|MultiEdit|NotebookEdit",
            variable="CLAUDE_CONFIG_DIR",
            next_step="approve the bywhom server if it asks",
        ),
        Host(
            *("codex", "Codex", "codex", ("codex",), ".codex", "hooks.json", "config.toml"),
            edit_tools="apply_patch|Edit|Write",
            variable="CODEX_HOME",
            next_step="trust the hooks in /hooks, or they are skipped",
        ),
        Host(
            *("gemini", "Gemini CLI", "gemini-cli", ("gemini",), ".gemini", "settings.json", "settings.json"),
            edit_tools="write_file|replace",
            next_step="trust the hooks when it asks",
        ),
        Host(
            *("cursor", "Cursor", "cursor", ("cursor", "cursor-agent"), ".cursor", "hooks.json", "mcp.json"),
            edit_tools="Write|Edit|StrReplace|Delete",
            next_step="turn on the bywhom server in its MCP settings",
        ),
        Host(
            *("opencode", "OpenCode", "opencode", ("opencode",), ".opencode", "plugins/bywhom.js", "opencode.json"),
            home=".config/opencode",
        ),
        Host(
            *("pi", "pi", "pi", ("pi",), ".pi", "extensions/bywhom.ts", "mcp.json"),
            home=".pi/agent",
            variable="PI_CODING_AGENT_DIR",
            next_step="trust the project when it asks",
        ),
    )
}
