"""The routes, and what stands before them: the key, the number of open requests, and errors as JSON."""

import asyncio
import hmac
import sys
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tf_mumt.errors import ModelError
from tf_mumt.server.fields import Fields, read_fields
from tf_mumt.server.service import Service, overloaded

OPEN_REQUESTS = 128  # each may hold a whole body in memory


def make_app(service: Service, key: str | None = None) -> Starlette:
    places = asyncio.Semaphore(OPEN_REQUESTS)

    def guarded(answer: Callable[[Fields], Coroutine]) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if places.locked():
                raise overloaded()
            async with places:
                try:
                    fields = await read_fields(request)
                    _check_key(fields.get("api_key"), key)
                    return JSONResponse(await _while_connected(request, answer(fields)))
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

    async def languages(request: Request) -> Response:
        return JSONResponse(service.languages)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        batches = asyncio.create_task(service.batcher.run())
        yield
        batches.cancel()

    routes = [
        Route("/languages", languages, methods=["GET", "POST"]),
        Route("/translate", guarded(service.translate), methods=["POST"]),
        Route("/detect", guarded(service.detect), methods=["POST"]),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _as_json}, lifespan=lifespan)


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
    if error.status_code in (404, 405):
        message += ". This server answers GET /languages, POST /translate and POST /detect."
    return JSONResponse({"error": message}, error.status_code, error.headers)


def _log(error: Exception) -> None:
    """Without the message, which may quote a text. A ModelError's is about the model's files."""
    places = "".join(traceback.format_tb(error.__traceback__))
    cause = str(error) if isinstance(error, ModelError) else f"{type(error).__name__}\n{places}"
    print(f"mumt: A request failed: {cause}", file=sys.stderr, flush=True)
