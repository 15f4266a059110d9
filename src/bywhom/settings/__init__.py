"""What can be set, and the layers in which it is."""

from bywhom.settings.keys import DEFAULTS, REMOTE
from bywhom.settings.layers import PROJECT_FILE, Kept, Settings

__all__ = ["DEFAULTS", "PROJECT_FILE", "REMOTE", "Kept", "Settings"]
