"""Fetches a URL within the limits of size and time, and if asked, only from public addresses."""

import base64
import http.client
import ipaddress
import socket
import threading
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from bywhom.base.errors import InvalidInput, OverLimit
from bywhom.base.records import Limits
from bywhom.readers.decoding import as_text

Guard = Callable[[str], bool]
"""Whether an IP address may be connected to."""

_SUFFIXES = {"text/html": ".html", "text/csv": ".csv", "text/markdown": ".md", "application/json": ".json"}
# NAT64, and the old way to write an IPv4 address in IPv6.
_CARRIERS = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))


@dataclass(frozen=True)
class Download:
    content: bytes
    name: str


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if any(ip in net for net in _CARRIERS) else None
        if inner := ip.ipv4_mapped or ip.sixtofour or carried:
            return is_public(str(inner))
        # All public addresses are within 2000::/3.
        return ip.is_global and int(ip) >> 125 == 1
    return ip.is_global and not ip.is_multicast


def origin_of(url: str) -> str:
    """Without credentials or a fragment."""
    try:
        parts = urlsplit(url.strip())
        return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2].lower(), parts.path or "/", parts.query, ""))
    except ValueError as error:
        raise InvalidInput("a URL is not well formed") from error


def fetch(url: str, limits: Limits, guard: Guard | None = None) -> Download:
    """The time limit is on the whole: at the end of it the sockets are shut, however the server is dawdling."""
    connections = _Connections(guard)
    timer = threading.Timer(limits.url_seconds, connections.cut)
    timer.start()
    try:
        with _opener(connections).open(_request(url), timeout=limits.url_seconds) as response:
            download = _received(response, limits)
    except InvalidInput:
        raise
    except urllib.error.HTTPError as error:
        error.close()
        raise InvalidInput(f"the server answered with status {error.code}") from error
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        if not connections.late and not isinstance(cause, TimeoutError):
            raise InvalidInput(f"it could not be fetched: {getattr(cause, 'strerror', None) or cause}") from error
        connections.late = True
    finally:
        timer.cancel()
        connections.close()
    if connections.late:
        raise OverLimit(f"it did not arrive within {limits.url_seconds} s", "url_seconds")
    return download


class _Connections:
    """Every connection, redirects' too, goes to an address that was just checked, and never to a name again."""

    def __init__(self, guard: Guard | None) -> None:
        self.guard, self.late = guard, False
        self._open: list[socket.socket] = []

    def make(self, kind: type[http.client.HTTPConnection], host: str, **options: Any) -> http.client.HTTPConnection:
        connection = kind(host, **options)
        connection._create_connection = self._connect  # type: ignore[attr-defined]
        return connection

    def cut(self) -> None:
        self.late = True
        for one in self._open:
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for one in self._open:
            one.close()

    def _connect(self, place: tuple[str, int], timeout: float, source: object = None) -> socket.socket:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(*place, type=socket.SOCK_STREAM)]
        if self.guard and not all(map(self.guard, addresses)):
            raise InvalidInput(f"{place[0]} is a private or local address, which is not fetched on a server's behalf")
        failure: OSError = TimeoutError()
        for address in addresses:
            try:
                if not self.late:
                    connected = socket.create_connection((address, place[1]), timeout)
                    # TLS takes the socket over, so a copy is kept to shut it by.
                    self._open.append(connected.dup())
                    return connected
            except OSError as error:
                failure = error
        raise failure


class _Handler(urllib.request.AbstractHTTPHandler):
    def __init__(self, connections: _Connections) -> None:
        super().__init__()
        self.http_open = partial(self.do_open, partial(connections.make, http.client.HTTPConnection))
        self.https_open = partial(self.do_open, partial(connections.make, http.client.HTTPSConnection))
        self.http_request = self.https_request = self.do_request_


class _Redirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: Any, fp: Any, *rest: Any) -> Any:
        # urllib would read a redirect's body, however long.
        fp.close()
        return super().redirect_request(req, fp, *rest)


def _opener(connections: _Connections) -> urllib.request.OpenerDirector:
    """With no handler for ftp: or file:. A proxy would connect for us, unchecked, so a guard turns proxies off."""
    opener, request = urllib.request.OpenerDirector(), urllib.request
    handlers = [_Handler(connections), _Redirects(), request.UnknownHandler(), request.HTTPDefaultErrorHandler()]
    for handler in (*handlers, request.HTTPErrorProcessor(), *([] if connections.guard else [request.ProxyHandler()])):
        opener.add_handler(handler)
    return opener


def _request(url: str) -> urllib.request.Request:
    given, parts = urlsplit(url.strip()), urlsplit(origin_of(url))
    path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
    address = urlunsplit((parts.scheme, parts.netloc.encode("idna").decode(), path, query, ""))
    request = urllib.request.Request(address, headers={"User-Agent": "bywhom"})
    if given.username:
        pair = f"{unquote(given.username)}:{unquote(given.password or '')}".encode()
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair).decode()}")
    return request


def _received(response: Any, limits: Limits) -> Download:
    stated = response.length or 0
    limits.require_size(stated)
    content = response.read(limits.file_mb * 1_000_000 + 1)
    limits.require_size(len(content))
    if len(content) < stated:
        raise InvalidInput("the download was cut short")
    kind, charset = response.headers.get_content_type(), response.headers.get_content_charset()
    if charset and kind.startswith("text/") and b"\x00" not in content[:1024] and not content.startswith(b"%PDF"):
        # With its mark, UTF-8 wins over whatever the page says of itself.
        content = as_text(content, charset).encode("utf-8-sig")
    name = response.headers.get_filename() or unquote(urlsplit(response.url).path.rstrip("/").rpartition("/")[2])
    name = name or urlsplit(response.url).netloc
    suffix = _SUFFIXES.get(kind, "")
    return Download(content, name if name.lower().endswith(suffix) else name + suffix)
