"""Lets a package offer its modules' names without importing them all, which the hook has no time for."""

import sys
from collections.abc import Callable


def lazy_exports(package: str, *modules: str) -> Callable[[str], object]:
    """A `__getattr__` that finds a name in the first of these modules to have it. An `__all__` limits the names."""

    def find(name: str) -> object:
        own = vars(sys.modules[package])
        is_offered = name in own["__all__"] if "__all__" in own else not name.startswith("_")
        for module in (f"{package}.{one}" for one in modules if is_offered):
            __import__(module)
            if hasattr(sys.modules[module], name):
                return own.setdefault(name, getattr(sys.modules[module], name))
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
