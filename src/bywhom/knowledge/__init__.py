"""Taking in sources."""

from bywhom.knowledge.actors import current_actor
from bywhom.knowledge.files import add_paths
from bywhom.knowledge.intake import Intake

__all__ = ["Intake", "add_paths", "current_actor"]
