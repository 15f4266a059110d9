"""Gets vectors from a server that speaks OpenAI's embeddings protocol."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from bywhom.base.errors import ModelUnavailable
from bywhom.base.network import is_loopback
from bywhom.base.settings import Settings
from bywhom.nlp.llm.providers import Endpoint, TransientError

if TYPE_CHECKING:
    import httpx2

    from bywhom.nlp.models.encoder import Array

# The most that Text Embeddings Inference takes by default. Others take more.
_BATCH = 32
_ATTEMPTS, _FIRST_WAIT, _LONGEST_WAIT = 3, 1.0, 60
# Someone waits for a query, and full text can answer it.
_QUERY_SECONDS = 10
# pgvector stores no more.
_WIDEST = 16_000
# How servers refuse a batch or a text that is too long for them. llama.cpp says 500.
_MAYBE_TOO_LONG = (400, 413, 422, 500)
# In characters. Any model reads this much.
_SHORT = 100


class _Item(msgspec.Struct):
    index: int
    embedding: list[float]


class _Reply(msgspec.Struct):
    data: list[_Item]


class _MaybeTooLong(TransientError):
    pass


class EmbeddingServer:
    """Only `ServedSearch` calls this, and it decides what may be sent. A failure raises `ModelUnavailable`.

    A reply's words never go into an error, since they may repeat the key or the text.
    """

    def __init__(self, settings: Settings) -> None:
        self.name, seconds = settings["models.embed"], int(settings["embed.timeout_seconds"])
        self.audiences = tuple(sorted(set(settings["embed.audiences"].replace(",", " ").split())))
        provider, _, model = self.name.partition(":")
        self._endpoint = Endpoint(provider, model, settings["embed.url"], settings["embed.key_variable"], seconds)
        self._prefixes = settings["embed.query_prefix"], settings["embed.passage_prefix"]
        self.where = " at ".join(filter(None, (self.name, self._endpoint.address)))
        self.key = f"served-{hashlib.sha256(repr((self.where, self._prefixes[1])).encode()).hexdigest()[:12]}"
        """Names its vectors. The address is part of it, since some servers answer to any model's name."""
        self.chosen_by = (self._endpoint, self.audiences, self._prefixes)

    def embed_query(self, text: str) -> Array:
        with self._client(min(_QUERY_SECONDS, self._endpoint.seconds)) as client:
            return self._unit(self._fitted(client, [self._prefixes[0] + text], 1)).ravel()

    def embed_passages(self, texts: Sequence[str]) -> Array:
        """Unit vectors, a row for each text."""
        marked = [self._prefixes[1] + text for text in texts]
        batches = (marked[start : start + _BATCH] for start in range(0, len(marked), _BATCH))
        with self._client(self._endpoint.seconds) as client:
            return self._unit([row for batch in batches for row in self._fitted(client, batch, _ATTEMPTS)])

    def _fitted(self, client: httpx2.Client, texts: list[str], attempts: int) -> list[list[float]]:
        """The protocol does not say how much a model reads, so what is refused is halved until it is taken."""
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._request(client, texts)
            except TransientError as failure:
                if isinstance(failure, _MaybeTooLong) and (half := len(texts) // 2):
                    return self._fitted(client, texts[:half], attempts) + self._fitted(client, texts[half:], attempts)
                # The failure may be a passing one, so a text is cut only when it has been refused twice.
                if isinstance(failure, _MaybeTooLong) and len(texts[0]) > _SHORT and attempt >= min(2, attempts):
                    return self._fitted(client, [texts[0][: len(texts[0]) // 2]], attempts)
                wait = _FIRST_WAIT * attempt if failure.wait is None else failure.wait
                if attempt == attempts or wait > _LONGEST_WAIT:
                    raise self._unavailable(f"{failure}; {failure.advice}") from None
                time.sleep(wait)

    def _request(self, client: httpx2.Client, texts: list[str]) -> list[list[float]]:
        import httpx2

        clean = [text.encode(errors="replace").decode() for text in texts]
        asked = {"model": self._endpoint.name, "input": clean, "encoding_format": "float"}
        try:
            response = client.post("embeddings", json=asked)
        except httpx2.TimeoutException:
            raise self._unavailable(f"gave no answer in {client.timeout.read:.0f} seconds") from None
        except (httpx2.HTTPError, OSError, UnicodeError) as error:
            cause = f"cannot be reached ({type(error).__name__})"
            raise TransientError(cause, 0, "check embed.url, and that the server is running") from None
        self._require_success(response)
        try:
            items = sorted(msgspec.json.decode(response.content, type=_Reply).data, key=lambda item: item.index)
        except (msgspec.DecodeError, UnicodeError):
            raise self._unavailable("does not answer in OpenAI's embeddings protocol; check embed.url") from None
        if [item.index for item in items] != list(range(len(texts))):
            raise self._unavailable("did not give one vector for each text")
        return [item.embedding for item in items]

    def _require_success(self, response: httpx2.Response) -> None:
        status, wait = response.status_code, response.headers.get("retry-after", "")
        advice = "check embed.url and the model's name, and see the server's log"
        if status in _MAYBE_TOO_LONG:
            raise _MaybeTooLong(f"answered {status}", 0, advice)
        if status in (408, 429) or (status > 500 and status != 501):
            cause = "is limiting the rate, or its quota is used up" if status == 429 else f"failed with {status}"
            raise TransientError(cause, int(wait) if wait.isdecimal() else None)
        if status in (401, 403):
            raise self._unavailable("refused the key; check embed.key_variable")
        if 300 <= status < 400:
            raise self._unavailable("redirects, which is not followed; set embed.url to its final address")
        if not response.is_success:
            raise self._unavailable(f"answered {status}; {advice}")

    def _unit(self, rows: list[list[float]]) -> Array:
        import numpy as np

        if len({len(row) for row in rows}) > 1 or len(rows[0]) > _WIDEST:
            raise self._unavailable(f"gave vectors of differing lengths, or longer than {_WIDEST:,}")
        with np.errstate(all="ignore"):
            vectors = np.array(rows) / (lengths := np.linalg.norm(rows, axis=1, keepdims=True))
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise self._unavailable("gave an empty vector")
        return np.asarray(vectors, np.float32)

    def _unavailable(self, cause: str) -> ModelUnavailable:
        return ModelUnavailable(f"the embedding server, {self.where}, {cause}")

    def _client(self, seconds: int) -> httpx2.Client:
        import httpx2

        url, key = self._endpoint.url_and_key("embed")
        if not (key.isascii() and key.strip().isprintable()):
            raise self._unavailable("cannot be sent the key, which has characters that no key has")
        try:
            address = httpx2.URL(url)
            return httpx2.Client(
                base_url=address.copy_with(query=None),
                params=address.params,
                headers={"Authorization": f"Bearer {key.strip()}"} if key else {},
                timeout=httpx2.Timeout(seconds, connect=min(seconds, _QUERY_SECONDS)),
                follow_redirects=False,
                trust_env=not is_loopback(address.host),
            )
        except (httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
            raise self._unavailable(f"cannot be used ({type(error).__name__}); check embed.url and any proxy") from None
