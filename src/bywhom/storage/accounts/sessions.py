"""Who is signed in to the web app. A session ends with its token, whose secret it does not hold."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from bywhom.base.errors import NotAllowed, NotFound
from bywhom.base.records.team import Caller
from bywhom.storage.accounts.audit import days_ago
from bywhom.storage.accounts.database import Database
from bywhom.storage.accounts.record_table import RecordTable
from bywhom.storage.accounts.tokens import Tokens, hashed

DAYS = 30


@dataclass(frozen=True)
class _Session:
    hash: str
    token: str
    began: str


class Sessions:
    def __init__(self, database: Database, tokens: Tokens) -> None:
        self._tokens, self._table = tokens, RecordTable(database, "session", _Session)

    def begin(self, token: str) -> tuple[Caller, str]:
        """Signs in with a token, and returns the caller and the new session's secret."""
        if (caller := self._tokens.caller(token)).agent or not caller.token:
            raise NotAllowed("that token is an agent's; sign in with your own")
        for old in (one for one in self._table.all() if one.began < days_ago(DAYS)):
            self._remove(old.hash)
        key = hashed(secret := secrets.token_urlsafe(32))
        self._table.put(key, _Session(key, caller.token, days_ago(0)))
        return caller, secret

    def caller(self, secret: str) -> Caller | None:
        if (session := self._table.get(hashed(secret))) and session.began > days_ago(DAYS):
            with suppress(NotAllowed, NotFound):
                return self._tokens.holder(session.token)
        return None

    def end(self, secret: str) -> None:
        self._remove(hashed(secret))

    def _remove(self, key: str) -> None:
        with suppress(NotFound):
            self._table.remove(key)
