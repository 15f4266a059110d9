"""What the recorded claims add up to, for one reader on one date. It is worked out when read, and never stored."""

from bywhom.core.state.claim_state import ClaimState
from bywhom.core.state.histories import ClaimHistory, Weight
from bywhom.core.state.naming import EntityGroup

__all__ = ["ClaimHistory", "ClaimState", "EntityGroup", "Weight"]
