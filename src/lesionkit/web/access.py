"""Who may ask: the Host and Origin checks, the token, and the headers that keep other sites out."""

import ipaddress
import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lesionkit.errors import InputError
from lesionkit.web.refusal import refusal

MIN_TOKEN_LENGTH = 16
# The page's own files hold no data, and must load before it can ask for the token.
_PUBLIC_PATHS, _PUBLIC_FOLDER = ("/", "/docs", "/findings.css", "/slider.js"), "/static/"
_HEADERS = Headers(
    {
        "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        # Patients' pictures stay out of the browser's disk cache.
        "Cache-Control": "no-store",
    }
).raw


@dataclass(frozen=True)
class Access:
    """The address to listen on. Any that other machines can reach needs a token."""

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise InputError(
                f"Other machines could reach {self.host or 'every address'}, so it needs a token: "
                "set LESIONKIT_TOKEN, or give --token."
            )
        if self.token is not None and not (
            len(self.token) >= MIN_TOKEN_LENGTH and all("!" <= letter <= "~" for letter in self.token)
        ):
            raise InputError(f"A token has at least {MIN_TOKEN_LENGTH} ASCII characters, and no spaces.")

    def refuse(self, path: str, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site can point its own name at this machine. It cannot know the token, so then any name will do.
        if self.token is None and not is_loopback(_without_port(host)):
            return refusal(403, "The Host header must be localhost or a loopback address.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "The Origin header names another site.")
        if self.token is None or path in _PUBLIC_PATHS or path.startswith(_PUBLIC_FOLDER):
            return None
        scheme, _, offered = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and secrets.compare_digest(offered.encode(), self.token.encode()):
            return None
        message = "This server needs its token, in the header Authorization: Bearer TOKEN."
        return refusal(401, message, {"WWW-Authenticate": "Bearer"})


@dataclass(frozen=True)
class Guard:
    """Middleware that applies `access` before anything is read."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        refused = (
            None if scope["type"] == "lifespan" else self.access.refuse(scope["path"], Headers(scope=scope))
        )
        await (refused or self.app)(scope, receive, send_with_headers)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _without_port(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdigit() else host).strip("[]")
