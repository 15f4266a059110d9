"""Lets a package offer its modules' names without importing them all, which the hook has no time for."""

import sys
from collections.abc import Callable


def lazy_exports(package: str, *modules: str) -> Callable[[str], object]:
    """A `__getattr__` that finds each name of `__all__` in the first of these modules to have it."""

    def find(name: str) -> object:
        own = vars(sys.modules[package])
        for module in (f"{package}.{one}" for one in modules if name in own["__all__"]):
            __import__(module)
            if hasattr(sys.modules[module], name):
                return own.setdefault(name, getattr(sys.modules[module], name))
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
