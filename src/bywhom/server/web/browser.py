"""What keeps a visitor's browser safe: the policy on what a page may load, its cookie, and the proof in its forms."""

import hmac
import re

from starlette.requests import HTTPConnection
from starlette.responses import Response

from bywhom.storage.accounts.tokens import hashed

STATIC, FILE_DROP = "/static", "/add/file"
POLICY = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would send our own forms with the origin "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_page(path: str) -> bool:
    """Only pages take a cookie for a token, so no other route can be reached by forging a request."""
    return not path.startswith(("/v1", "/mcp", "/metrics", "/health", "/openapi.json"))


class Cookies:
    """`key` is a session's secret, or before sign-in any random value. `news` is one line for the next page."""

    def __init__(self, request: HTTPConnection) -> None:
        self._request = request
        self._secure = "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))

    def get(self, name: str) -> str:
        return self._request.cookies.get(self._full_name(name), "")

    def set(self, response: Response, name: str, value: str, seconds: int | None) -> None:
        response.set_cookie(self._full_name(name), value, seconds, secure=self._secure, httponly=True, samesite="lax")

    def _full_name(self, name: str) -> str:
        """Servers on one host share their cookies, whatever their ports."""
        port = re.search(r":(\d{1,5})$", self._request.headers.get("host", ""))
        prefix = "__Host-" if self._secure else ""
        return f"{prefix}bywhom-{name}{f'-{port[1]}' if port else ''}"


def proof_of(key: str) -> str:
    """The CSRF token for forms. Another site can have the cookie sent, but cannot read it to work this out."""
    return hashed(f"form {key}")


def proves(proof: str, key: str) -> bool:
    return bool(key) and hmac.compare_digest(proof.encode(errors="replace"), proof_of(key).encode())
