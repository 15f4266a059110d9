"""One memory for a team and its coding agents. It answers with checked quotes, or says that it can't.

Names are imported when first used, so that `import bywhom` costs next to nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bywhom.errors import (
        BywhomError,
        ClaimRefused,
        InvalidInput,
        ModelUnavailable,
        NotAllowed,
        NotFound,
        OutOfDate,
        RemoteError,
        StoreError,
        StoreTooNew,
    )
    from bywhom.evaluation import Evaluation, evaluate
    from bywhom.lab import Lab
    from bywhom.memory import Memory, check
    from bywhom.opening import open
    from bywhom.records import (
        AddReport,
        Alias,
        Answer,
        Backfill,
        Change,
        Citation,
        Claim,
        Conflict,
        Content,
        Context,
        DeadEnd,
        Diagnosis,
        Entity,
        Export,
        Finding,
        History,
        Hit,
        Message,
        Problem,
        Setting,
        Source,
        Status,
        Step,
        Task,
        Transcript,
        Verdict,
    )
    from bywhom.records.browsing import Article, Block, Neighbour, News, Note, Original, Twins
    from bywhom.records.lab import Attempt, Branch, Grade, LabAgent, Run
    from bywhom.records.reports import (
        Consolidation,
        Edit,
        Erasure,
        Exchange,
        Import,
        Remote,
        Setup,
        Skip,
        Sync,
        Table,
        Tally,
        Writeback,
    )
    from bywhom.records.team import Agent, Audience, Caller, Channel, Group, Person, Receipt, Request, Token, Workspace
    from bywhom.records.wiki import Build, CheckedAnswer, Folder, Gardening, Lint, Move, Page, Refusal, Unfiled, Usage
    from bywhom.workspaces import Workspaces

__all__ = [
    "AddReport",
    "Agent",
    "Alias",
    "Answer",
    "Article",
    "Attempt",
    "Audience",
    "Backfill",
    "Block",
    "Branch",
    "Build",
    "BywhomError",
    "Caller",
    "Change",
    "Channel",
    "CheckedAnswer",
    "Citation",
    "Claim",
    "ClaimRefused",
    "Conflict",
    "Consolidation",
    "Content",
    "Context",
    "DeadEnd",
    "Diagnosis",
    "Edit",
    "Entity",
    "Erasure",
    "Evaluation",
    "Exchange",
    "Export",
    "Finding",
    "Folder",
    "Gardening",
    "Grade",
    "Group",
    "History",
    "Hit",
    "Import",
    "InvalidInput",
    "Lab",
    "LabAgent",
    "Lint",
    "Memory",
    "Message",
    "ModelUnavailable",
    "Move",
    "Neighbour",
    "News",
    "NotAllowed",
    "NotFound",
    "Note",
    "Original",
    "OutOfDate",
    "Page",
    "Person",
    "Problem",
    "Receipt",
    "Refusal",
    "Remote",
    "RemoteError",
    "Request",
    "Run",
    "Setting",
    "Setup",
    "Skip",
    "Source",
    "Status",
    "Step",
    "StoreError",
    "StoreTooNew",
    "Sync",
    "Table",
    "Tally",
    "Task",
    "Token",
    "Transcript",
    "Twins",
    "Unfiled",
    "Usage",
    "Verdict",
    "Workspace",
    "Workspaces",
    "Writeback",
    "check",
    "evaluate",
    "open",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from bywhom.lazy import names_from

        if name == "__version__":
            from importlib.metadata import version

            return version("bywhom")
        modules = "errors", "records", "records.reports", "records.wiki", "records.team", "opening", "memory"
        return names_from(__name__, *modules, "records.browsing", "evaluation", "records.lab", "lab", "workspaces")(
            name
        )

    def __dir__() -> list[str]:
        return __all__
