"""What bywhom knows of each coding host. To add a host, add a row. Hooks load this, so it imports little."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


class Runtime(NamedTuple):
    """How the lab runs an agent, in pieces of a command line. A piece whose placeholder has no value is left out."""

    start: str
    careful: str = ""
    """Lets the agent edit its work tree and run the lab's commands."""
    bypass: str = ""
    model: str = ""
    resume: str = ""
    budget: str = ""
    end: str = "{prompt}"
    tells_cost: bool = False
    needs_bypass: bool = False
    """Whether the agent cannot run `lab eval` within its own permissions."""


class Host(NamedTuple):
    name: str
    title: str
    agent: str
    """The name that is recorded with what it writes."""
    markers: tuple[str, ...] = ()
    """The environment variables that it sets for the commands that it runs."""
    programs: tuple[str, ...] = ()
    folder: str = ""
    """Its folder within a project, and unless `home` says otherwise, within the user's home."""
    home: str = ""
    variable: str = ""
    """The environment variable that moves the user's folder."""
    hooks: str = ""
    """Within the folder: a JSON file of hooks, or our plugin. `setup` knows only the hosts that have one."""
    events: Mapping[str, str] = {}
    """Its own name for each of our hook events. A host with none runs our plugin."""
    edit_tools: str = ""
    servers: str = ""
    """Within the folder: the file that names MCP servers."""
    next_step: str = ""
    transcripts: tuple[str, ...] = ()
    """Patterns within `data_root`. Subagents' transcripts lie deeper, and are left out: no person speaks in them."""
    runtimes: Mapping[str, Runtime] = {}

    def data_root(self) -> Path:
        if self.name == "opencode":
            return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
        return self.root(None)

    def root(self, project: Path | None) -> Path:
        """The project's folder for this host, or with None the user's."""
        if project:
            return project / self.folder
        if self.name == "opencode" and (moved := os.environ.get("XDG_CONFIG_HOME")):
            return Path(moved, "opencode")
        return Path(os.environ.get(self.variable) or Path.home() / (self.home or self.folder))

    def servers_file(self, project: Path | None) -> Path:
        if self.name == "claude":
            users = Path(os.environ.get(self.variable) or Path.home(), ".claude.json")
            return project / ".mcp.json" if project else users
        path = (project if project and self.name == "opencode" else self.root(project)) / self.servers
        return commented if (commented := path.with_suffix(".jsonc")).exists() else path

    def skill_file(self, project: Path | None) -> Path:
        shared = (project or Path.home()) / ".agents"
        return (self.root(project) if self.name == "claude" else shared) / "skills" / "bywhom" / "SKILL.md"

    def program(self) -> str | None:
        import shutil

        return next(filter(None, map(shutil.which, self.programs)), None)

    def is_installed(self, project: Path | None) -> bool:
        return bool(self.program()) or self.root(None).is_dir() or self.root(project).is_dir()


EVENTS = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "edit": "PostToolUse",
    "stop": "Stop",
    "compact": "PreCompact",
    "end": "SessionEnd",
}
"""Our hook events, with Claude Code's names for them."""

HOSTS = (
    Host(
        "claude",
        "Claude Code",
        "claude-code",
        markers=("CLAUDECODE",),
        programs=("claude",),
        folder=".claude",
        variable="CLAUDE_CONFIG_DIR",
        hooks="settings.json",
        events=EVENTS,
        edit_tools="Edit|Write|MultiEdit|NotebookEdit",
        next_step="approve the bywhom server if it asks",
        transcripts=("projects/*/*.jsonl",),
        runtimes={
            "claude": Runtime(
                "claude -p {prompt} --output-format stream-json --verbose",
                careful="--permission-mode acceptEdits --allowedTools 'Bash(bywhom lab *)'",
                bypass="--permission-mode bypassPermissions",
                model="--model {model}",
                resume="--resume {conversation}",
                budget="--max-budget-usd {budget}",
                end="",
                tells_cost=True,
            )
        },
    ),
    Host(
        "codex",
        "Codex",
        "codex",
        markers=("CODEX_THREAD_ID", "CODEX_SANDBOX"),
        programs=("codex",),
        folder=".codex",
        variable="CODEX_HOME",
        hooks="hooks.json",
        events=EVENTS,
        edit_tools="apply_patch|Edit|Write",
        servers="config.toml",
        next_step="trust the hooks in /hooks, or they are skipped",
        transcripts=("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*"),
        runtimes={
            "codex": Runtime(
                "codex exec --json",
                careful="--sandbox workspace-write",
                bypass="--dangerously-bypass-approvals-and-sandbox",
                model="--model {model}",
                resume="resume {conversation}",
            )
        },
    ),
    Host(
        "gemini",
        "Gemini CLI",
        "gemini-cli",
        markers=("GEMINI_CLI",),
        programs=("gemini",),
        folder=".gemini",
        hooks="settings.json",
        events=EVENTS | {"prompt": "BeforeAgent", "edit": "AfterTool", "stop": "AfterAgent", "compact": "PreCompress"},
        edit_tools="write_file|replace",
        servers="settings.json",
        next_step="trust the hooks when it asks",
        transcripts=("tmp/*/chats/session-*.json*",),
        runtimes={
            "gemini": Runtime(
                "gemini -p {prompt} -o stream-json --skip-trust",
                careful="--approval-mode auto_edit --allowed-tools 'run_shell_command(bywhom lab)'",
                bypass="--approval-mode yolo",
                model="-m {model}",
                resume="--resume {conversation}",
                end="",
            )
        },
    ),
    Host(
        "cursor",
        "Cursor",
        "cursor",
        markers=("CURSOR_AGENT",),
        programs=("cursor", "cursor-agent"),
        folder=".cursor",
        hooks="hooks.json",
        events={event: name[0].lower() + name[1:] for event, name in EVENTS.items()} | {"prompt": "beforeSubmitPrompt"},
        edit_tools="Write|Edit|StrReplace|Delete",
        servers="mcp.json",
        next_step="turn on the bywhom server in its MCP settings",
        transcripts=("projects/*/agent-transcripts/*/*.jsonl", "projects/*/agent-transcripts/*.jsonl"),
        runtimes={
            "cursor": Runtime(
                "agent -p {prompt} --output-format stream-json --trust",
                careful="--sandbox enabled",
                bypass="--force",
                model="--model {model}",
                resume="--resume {conversation}",
                end="",
            )
        },
    ),
    Host(
        "opencode",
        "OpenCode",
        "opencode",
        markers=("OPENCODE",),
        programs=("opencode",),
        folder=".opencode",
        home=".config/opencode",
        hooks="plugins/bywhom.js",
        servers="opencode.json",
        transcripts=("opencode/opencode.db",),
        runtimes={
            "opencode": Runtime(
                "opencode run --format json",
                bypass="--dangerously-skip-permissions",
                model="-m {model}",
                resume="-s {conversation}",
            ),
            "opencode2": Runtime(
                "opencode run --standalone --format json",
                bypass="--auto",
                model="-m {model}",
                resume="-s {conversation}",
            ),
        },
    ),
    Host(
        "kiro",
        "Kiro",
        "kiro",
        runtimes={
            "kiro": Runtime(
                "kiro-cli chat {prompt} --no-interactive",
                bypass="-a",
                model="--model {model}",
                end="",
                needs_bypass=True,
            )
        },
    ),
    Host(
        "pi",
        "pi",
        "pi",
        programs=("pi",),
        folder=".pi",
        home=".pi/agent",
        variable="PI_CODING_AGENT_DIR",
        hooks="extensions/bywhom.ts",
        servers="mcp.json",
        next_step="trust the project when it asks",
        transcripts=("sessions/*/*.jsonl",),
        # It has no permissions of its own: with a shell it can do anything.
        runtimes={
            "pi": Runtime(
                "pi --print --mode json",
                careful="--tools read,edit,write,grep,find,ls",
                bypass="--tools read,bash,edit,write,grep,find,ls",
                model="--model {model}",
                resume="--session {conversation}",
                needs_bypass=True,
            )
        },
    ),
    Host("omp", "omp", "omp", home=".omp/agent", transcripts=("sessions/*/*.jsonl",)),
)
HOOKED_HOSTS = {host.name: host for host in HOSTS if host.hooks}
