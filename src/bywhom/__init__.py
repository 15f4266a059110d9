"""One memory for a team and its coding agents. It answers with checked quotes, or says that it can't.

Names are imported when first used, so that `import bywhom` costs next to nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bywhom.errors import BywhomError, InvalidInput, ModelUnavailable, NotFound, StoreError, StoreTooNew
    from bywhom.evaluation import Evaluation, evaluate
    from bywhom.memory import Memory, check, open
    from bywhom.records import (
        AddReport,
        Answer,
        Backfill,
        Citation,
        Content,
        Diagnosis,
        Export,
        Finding,
        Hit,
        Message,
        Problem,
        Source,
        Status,
        Transcript,
        Verdict,
    )

__all__ = [
    "AddReport",
    "Answer",
    "Backfill",
    "BywhomError",
    "Citation",
    "Content",
    "Diagnosis",
    "Evaluation",
    "Export",
    "Finding",
    "Hit",
    "InvalidInput",
    "Memory",
    "Message",
    "ModelUnavailable",
    "NotFound",
    "Problem",
    "Source",
    "Status",
    "StoreError",
    "StoreTooNew",
    "Transcript",
    "Verdict",
    "check",
    "evaluate",
    "open",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "__version__":
            return import_module("importlib.metadata").version("bywhom")
        for home in ("errors", "records", "memory", "evaluation") if name in __all__ else ():
            if hasattr(module := import_module(f"bywhom.{home}"), name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'bywhom' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
