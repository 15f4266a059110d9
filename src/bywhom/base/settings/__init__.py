"""What can be set, and the layers in which it is."""

from bywhom.base.settings.keys import DEFAULTS, MULTILINGUAL, MULTILINGUAL_DEFAULTS, REMOTE
from bywhom.base.settings.layers import Settings, StoredLayer

__all__ = ["DEFAULTS", "MULTILINGUAL", "MULTILINGUAL_DEFAULTS", "REMOTE", "Settings", "StoredLayer"]
