"""Who may call the server: holders of its key or, with no key, programs on this machine."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.problems import problem


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Access:
    def __init__(self, app: ASGIApp, api_key: str | None) -> None:
        self._app, self._api_key = app, api_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http" and scope["path"].startswith("/v1"):
            headers = Headers(scope=scope)
            refusal = _check_key(headers, self._api_key) if self._api_key else _check_local(headers)
        await (refusal or self._app)(scope, receive, send)


def _check_key(headers: Headers, api_key: str) -> Response | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and hmac.compare_digest(
        token.encode("latin-1"), api_key.encode()
    ):
        return None
    detail = "Send the server's key as the header Authorization: Bearer KEY."
    return problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})


def _check_local(headers: Headers) -> Response | None:
    """Any web page can make a browser call a local port, or point a name of its own at one."""
    host = headers.get("host", "localhost")
    try:
        is_local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        is_local = False
    if is_local and headers.get("origin", f"http://{host}") == f"http://{host}":
        return None
    detail = "With no key, only localhost and its own pages are served. Set HOPFIT_API_KEY."
    return problem(403, "forbidden", detail)
