"""How often each caller may call."""

import time

_MOST_KNOWN = 10_000


class RateLimiter:
    """Each may spend a minute's allowance at once, and earns it back evenly. It is used from the event loop alone."""

    def __init__(self, each_minute: int) -> None:
        self._cost, self._clear_at = 60 / each_minute, dict[str, float]()

    def wait(self, key: str) -> float:
        """In how many seconds a request may be made. If that is none, it is counted."""
        now = time.monotonic()
        if len(self._clear_at) > _MOST_KNOWN:
            self._clear_at = {one: at for one, at in self._clear_at.items() if at > now}
        owed = max(0.0, self._clear_at.get(key, now) - now) + self._cost
        if owed > 60:
            return owed - 60
        self._clear_at[key] = now + owed
        return 0
