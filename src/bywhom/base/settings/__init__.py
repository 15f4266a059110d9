"""What can be set, and the layers in which it is."""

from bywhom.base.settings.keys import DEFAULTS, REMOTE
from bywhom.base.settings.layers import Settings, StoredLayer

__all__ = ["DEFAULTS", "REMOTE", "Settings", "StoredLayer"]
