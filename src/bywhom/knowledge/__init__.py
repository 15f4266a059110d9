"""Taking in sources."""

from bywhom.knowledge.actors import current_actor
from bywhom.knowledge.adding import Adding
from bywhom.knowledge.intake import Intake

__all__ = ["Adding", "Intake", "current_actor"]
