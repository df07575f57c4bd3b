"""Keeps other web sites away from the page's server, and keeps the page from loading anything else."""

import hmac

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

_LOOPBACK = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def guard(secret: str) -> Middleware:
    """The page's own files are the same for everyone. Whatever concerns a person needs the secret."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        # A site can point its own name at loopback. Any port will do, as an SSH tunnel may change it.
        if request.host.partition(":")[0] not in _LOOPBACK:
            raise web.HTTPForbidden(text="Use the address that `deskhand demo` printed.")
        if request.headers.get("Origin") not in (None, f"http://{request.host}"):
            raise web.HTTPForbidden(text="Other sites cannot use the playground.")
        given = request.query.get("key", "").encode(errors="replace")
        if "person" in request.match_info and not hmac.compare_digest(given, secret.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `deskhand demo` printed.")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    return check
