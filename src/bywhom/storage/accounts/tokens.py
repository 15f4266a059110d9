"""Bearer tokens. Each is 256 random bits, so a plain hash keeps it safe."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from bywhom.base.clock import now
from bywhom.base.errors import InvalidInput, NotAllowed
from bywhom.base.records.team import Caller, Token
from bywhom.storage.accounts.database import Database
from bywhom.storage.accounts.directory import Directory
from bywhom.storage.accounts.record_table import RecordTable

_PREFIX, _LONGEST_DAYS = "bywhom", 3650


@dataclass(frozen=True)
class _StoredToken:
    token: Token
    hash: str


class Tokens:
    def __init__(self, database: Database, directory: Directory) -> None:
        self._database, self._directory, self._kept = database, directory, RecordTable(database, "token", _StoredToken)

    def all(self) -> list[Token]:
        return sorted((one.token for one in self._kept.all()), key=lambda token: token.created)

    def were_ever_made(self) -> bool:
        """Revoked ones count, so that revoking the last does not throw a server open."""
        return bool(self._database.rows("SELECT 1 FROM records WHERE kind = 'token' LIMIT 1"))

    def create(self, person: str, agent: str | None, days: float) -> Token:
        if not 0 < days <= _LONGEST_DAYS:
            raise InvalidInput(f"days: give more than 0, and at most {_LONGEST_DAYS}")
        directory, id = self._directory, secrets.token_hex(4)
        name = directory.people.require(person).name
        if agent:
            agent = directory.set_agent(directory.agents.require(agent).name, name, None).name
        expires = (datetime.now(UTC) + timedelta(days)).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        token, secret = Token(id, name, agent or None, now(), expires), f"{_PREFIX}_{id}_{secrets.token_hex(32)}"
        self._kept.put(id, _StoredToken(token, hashed(secret)))
        return replace(token, secret=secret)

    def revoke(self, id: str) -> Token:
        kept = self._kept.require(id)
        return self._kept.put(id, replace(kept, token=replace(kept.token, revoked=kept.token.revoked or now()))).token

    def revoke_orphans(self) -> None:
        """So that whoever takes a removed name later is not reached by its tokens."""
        people, agents = self._directory.people, self._directory.agents
        for token in self.all():
            if not people.get(token.person) or (token.agent and not agents.get(token.agent)):
                self.revoke(token.id)

    def caller(self, secret: str) -> Caller:
        kept = self._kept.get(secret.partition("_")[2].partition("_")[0])
        if not kept or not hmac.compare_digest(kept.hash, hashed(secret)):
            raise NotAllowed("the token is not one of this server's; ask an admin for one")
        return self._holding(kept.token)

    def holder(self, id: str) -> Caller:
        return self._holding(self._kept.require(id).token)

    def _holding(self, token: Token) -> Caller:
        if not is_live(token):
            raise NotAllowed(f"the token {'was revoked' if token.revoked else 'has expired'}; ask an admin for another")
        return replace(self._directory.caller(token.person, token.agent), token=token.id)


def is_live(token: Token) -> bool:
    return not token.revoked and now() < token.expires


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
