"""What can be set, and the layers in which it is."""

from bywhom.settings.keys import DEFAULTS, REMOTE
from bywhom.settings.layers import Kept, Settings

__all__ = ["DEFAULTS", "REMOTE", "Kept", "Settings"]
