"""The routes, and what stands before them: the key, the number of open requests, and errors as JSON."""

import asyncio
import hmac
import sys
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from tf_mumt.errors import ModelError
from tf_mumt.server.answers import Health, TranslatedFile
from tf_mumt.server.fields import UPLOAD_BYTES, Fields, overloaded, read_fields
from tf_mumt.server.service import Service
from tf_mumt.server.spec import openapi
from tf_mumt.translation.limits import REQUEST_BYTES

OPEN_REQUESTS, OPEN_UPLOADS = 128, 16  # each may hold a whole body in memory

Endpoint = Callable[[Request], Awaitable[Response]]


def make_app(service: Service, key: str | None = None) -> Starlette:
    def guarded(
        answer: Callable[[Request, Fields], Coroutine], places: asyncio.Semaphore, most_bytes: int
    ) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            if places.locked():
                raise overloaded()
            async with places:
                try:
                    fields = await read_fields(request, most_bytes)
                    _check_key(fields.get("api_key"), key)
                    return JSONResponse(await _while_connected(request, answer(request, fields)))
                except ClientDisconnect:
                    return Response(status_code=400)  # which nobody receives
                except asyncio.CancelledError:  # by uvicorn, once its time for closing is up
                    raise HTTPException(503, "The server is stopping. Try again soon.") from None
                except HTTPException:
                    raise
                except Exception as error:
                    _log(error)
                    raise HTTPException(500, "The request failed. The server's log says where.") from None

        return endpoint

    async def translate_file(request: Request, fields: Fields) -> TranslatedFile:
        name, notices = await service.translate_file(fields)
        return {"translatedFileUrl": str(request.url_for("download", name=quote(name))), "notices": notices}

    async def download(request: Request) -> Response:
        name = request.path_params["name"]
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name.partition('.')[2])}",
            "Cache-Control": "no-store",
        }
        return Response(service.files.download(name), 200, headers, "application/octet-stream")

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        batches = asyncio.create_task(service.batcher.run())
        yield
        batches.cancel()
        await service.files.close()

    texts = asyncio.Semaphore(OPEN_REQUESTS), REQUEST_BYTES
    uploads = asyncio.Semaphore(OPEN_UPLOADS), UPLOAD_BYTES
    routes = [
        Route("/health", _always(Health(status="ok"))),
        Route("/languages", _always(service.languages), methods=["GET", "POST"]),
        Route("/frontend/settings", _always(service.settings(key is not None))),
        Route("/spec", _always(openapi())),
        Route("/translate", guarded(lambda _, fields: service.translate(fields), *texts), methods=["POST"]),
        Route("/detect", guarded(lambda _, fields: service.detect(fields), *texts), methods=["POST"]),
        Route("/translate_file", guarded(translate_file, *uploads), methods=["POST"]),
        Route("/download_file/{name}", download),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(_with_one_slash)],
        exception_handlers={HTTPException: _as_json},
        lifespan=lifespan,
    )


def _with_one_slash(app: ASGIApp) -> ASGIApp:
    """Clients add /translate to an address that may end in a slash."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "path": "/" + scope.get("path", "").lstrip("/")}, receive, send)

    return call


def _always(answer: object) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return JSONResponse(answer)

    return endpoint


def _check_key(given: object, key: str | None) -> None:
    if key is None:
        return
    if not (isinstance(given, str) and hmac.compare_digest(given.encode(errors="replace"), key.encode())):
        raise HTTPException(403, "The field api_key is missing or wrong. Ask the server's operator for it.")


async def _while_connected(request: Request, answering: Coroutine) -> Any:
    """Nothing more is translated for a client that has given up. The body must have been read."""
    answer, gone = asyncio.create_task(answering), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((answer, gone), return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise ClientDisconnect
        return answer.result()
    finally:
        answer.cancel()
        gone.cancel()


async def _as_json(request: Request, error: Any) -> Response:
    message = error.detail
    if message in ("Not Found", "Method Not Allowed"):  # the router's own
        message += ". GET /spec lists what this server answers."
    return JSONResponse({"error": message}, error.status_code, error.headers)


def _log(error: Exception) -> None:
    """Without the message, which may quote a text. A ModelError's is about the model's files."""
    places = "".join(traceback.format_tb(error.__traceback__))
    cause = str(error) if isinstance(error, ModelError) else f"{type(error).__name__}\n{places}"
    print(f"mumt: A request failed: {cause}", file=sys.stderr, flush=True)
