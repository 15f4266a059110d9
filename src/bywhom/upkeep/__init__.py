"""Looking after a store: verifying it, and writing it out."""

from bywhom.upkeep.doctor import examine
from bywhom.upkeep.export import export

__all__ = ["examine", "export"]
