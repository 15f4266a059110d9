"""What can be set, and the layers in which it is."""

from bywhom.base.settings.keys import DEFAULTS, REMOTE
from bywhom.base.settings.layers import Kept, Settings

__all__ = ["DEFAULTS", "REMOTE", "Kept", "Settings"]
