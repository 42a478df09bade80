"""The server: the front end's files, and every route under `/api`."""

import asyncio
import inspect
import mimetypes
import socket
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from oddsmith import __version__, api
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError
from oddsmith.web import STATIC
from oddsmith.web.pool import Pool
from oddsmith.web.routes import ROUTES, Reply, Route, refusal

MAX_BYTES = 8_000_000
_HEADERS = [
    (b"cache-control", b"no-cache"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]
_REFUSAL = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("error", "problem", "field")},
}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"description": description, "content": {"application/json": {"schema": _REFUSAL}}}
    for status, description in {
        400: "The body is not JSON, or the Host header is not this server's.",
        413: "The body is too large.",
        422: "A value is wrong, or the question is too large. `field` is the value's path.",
    }.items()
}


def _response(reply: Reply) -> Response:
    return Response(reply.text, reply.status, media_type="application/json")


class _Guard:
    """Keeps other sites' pages out, even when their name resolves to this machine."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        refused = self._refuse(Headers(scope=scope)) if scope["type"] == "http" else None
        await (_response(refused) if refused else self._app)(scope, receive, with_headers)

    def _refuse(self, headers: Headers) -> Reply | None:
        host = headers.get("host", "")
        try:
            known = urlsplit(f"//{host}").hostname in self._hosts
        except ValueError:
            known = False
        if not known:
            return refusal(400, "the Host header is not this server's. Use the address it printed.")
        if headers.get("origin", f"//{host}").partition("//")[2] != host:
            return refusal(403, "another site's page may not use this server.")
        return None


def create_app(db: Path, hosts: Collection[str], seconds: float, private: bool = False) -> FastAPI:
    """The application. It answers to `hosts`, from the store `db`, within `seconds` a request.

    Only one that is `private` to this computer lets the page update the store.
    """
    pool = Pool(db, seconds)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        try:
            await pool.start()
            yield
        finally:
            pool.stop()

    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="oddsmith", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.add_middleware(_Guard, hosts=hosts)

    @app.get("/api/health", summary="Whether the server is up, and its version.")
    async def health() -> dict[str, str]:
        return {"version": __version__}

    for name, route in ROUTES.items():
        _add_route(app, pool, name, route)
    _add_update(app, db, private)
    # Windows reads these from its registry, where scripts are often plain text.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def _add_route(app: FastAPI, pool: Pool, name: str, route: Route) -> None:
    async def endpoint(request: Request) -> Response:
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BYTES:
                    return _response(refusal(413, f"a request is at most {MAX_BYTES / 1e6:g} MB."))
        except ClientDisconnect:
            return _response(refusal(400, "the request was cut short."))
        exact = request.query_params.get("exact", "").lower() in ("true", "1")
        return _response(await pool.ask(name, bytes(body), exact, request.is_disconnected))

    schema = {"type": "array" if isinstance(route.example, list) else "object"}
    content = {"application/json": {"schema": schema, "example": route.example}}
    fractions = {"name": "exact", "in": "query", "schema": {"type": "boolean", "default": False}}
    app.post(
        f"/api/{name}",
        operation_id=name.replace("/", "-"),
        summary=name,
        description=inspect.getdoc(route.function),
        responses={
            200: {"model": inspect.signature(route.function).return_annotation},
            **_REFUSALS,
        },
        openapi_extra={
            "requestBody": {"required": True, "content": content},
            "parameters": [fractions] if "exact" in route.takes else [],
        },
    )(endpoint)


def _add_update(app: FastAPI, db: Path, private: bool) -> None:
    """The one route that downloads or writes. It reads no request, so none can name an address."""
    updating = asyncio.Lock()

    @app.get("/api/page/update", include_in_schema=False)
    async def offered() -> dict[str, bool]:
        return {"offered": private}

    @app.post("/api/page/update", include_in_schema=False)
    async def update() -> Response:
        if not private:
            return _response(refusal(403, "others can reach this app. Run 'oddsmith data update'."))
        if updating.locked():
            return _response(refusal(409, "the datasheets are already being updated."))
        try:
            async with updating:
                answer = await asyncio.to_thread(api.update_datasheets, {}, Store(db, fill=False))
        except InputError as error:
            return _response(refusal(422, str(error)))
        return JSONResponse(answer)


def serve(app: FastAPI, sockets: Sequence[socket.socket], ready: Callable[[], None]) -> None:
    """Serve until interrupted. `ready` is called once requests can be answered."""

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                ready()

    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)
    asyncio.run(Server(config).serve(list(sockets)))
