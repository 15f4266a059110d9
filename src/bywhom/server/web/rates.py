"""How often each caller may call."""

import time

_MOST_KNOWN = 10_000


class RateLimiter:
    """A caller may spend a minute's allowance at once, and earns it back evenly. Only the event loop uses this."""

    def __init__(self, per_minute: int) -> None:
        self._cost, self._clear_at = 60 / per_minute, dict[str, float]()

    def wait(self, key: str) -> float:
        """The seconds to wait before a request is allowed. If that is 0, the request is counted."""
        now = time.monotonic()
        if len(self._clear_at) > _MOST_KNOWN:
            self._clear_at = {one: at for one, at in self._clear_at.items() if at > now}
        owed = max(0.0, self._clear_at.get(key, now) - now) + self._cost
        if owed > 60:
            return owed - 60
        self._clear_at[key] = now + owed
        return 0
