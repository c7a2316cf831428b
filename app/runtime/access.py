"""Who may ask: whoever has a key or, where plants are served without keys, this machine alone."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .problems import Refusal
from .routing import own_path

CHALLENGE = {"WWW-Authenticate": "Bearer"}
_OPEN_PATHS = ("/", "/health/live", "/health/ready", "/v2/health/live", "/v2/health/ready")


class KeysOnly:
    """A browser cannot send a key when it opens `/docs`, so the refusal there is `docs`, which asks for one."""

    def __init__(self, app: ASGIApp, keys: Iterable[str], docs: Response) -> None:
        # Digests are all of one length, so that the time to compare them says nothing of a key's.
        self._app, self._digests, self._docs = app, [sha256(key.encode()).digest() for key in keys], docs

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and (refusal := self._refusal(scope)):
            path = own_path(scope)
            if path == "/docs" and b"text/html" in _header(scope, b"accept"):
                app = self._docs
            elif path not in _OPEN_PATHS and not path.startswith("/static/"):
                raise Refusal(401, *refusal, CHALLENGE)
        await app(scope, receive, send)

    def _refusal(self, scope: Scope) -> tuple[str, str] | None:
        scheme, _, key = _header(scope, b"authorization").partition(b" ")
        if scheme.lower() != b"bearer":
            return "key_required", "this service needs a key: send the header `Authorization: Bearer KEY`"
        digest = sha256(key.strip()).digest()
        if sum(compare_digest(digest, known) for known in self._digests):
            return None
        return "key_refused", "that is not one of this service's keys"


class ThisMachineOnly:
    """Any web site can point a name of its own at 127.0.0.1, and have its visitor's browser read the answers.

    The caller's address is checked too, since another ASGI server may listen anywhere.
    """

    def __init__(self, app: ASGIApp, own_name: str) -> None:
        self._app, self._own_name = app, own_name.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            name, (caller, _) = _host_name(_header(scope, b"host")), scope.get("client") or ("localhost", 0)
            if not is_loopback(caller) or not (name == self._own_name or is_loopback(name)):
                message = "plants are served without keys, so only to localhost: set MIXSTRENGTH_API_KEYS to share them"
                raise Refusal(403, "foreign_host", message)
        await self._app(scope, receive, send)


@lru_cache(maxsize=64)
def is_loopback(name: str) -> bool:
    try:
        return ip_address(name.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return name == "localhost"


@lru_cache(maxsize=64)
def _host_name(header: bytes) -> str:
    try:
        parts = urlsplit(f"//{header.decode()}")
    except ValueError:
        return "unreadable"
    return parts.hostname if parts.hostname and parts.username is None else "unreadable"


def _header(scope: Scope, wanted: bytes) -> bytes:
    for name, value in scope["headers"]:
        if name == wanted:
            return bytes(value)
    return b""
