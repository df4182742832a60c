"""The socket, and uvicorn on it."""

import asyncio
import ipaddress
import logging
import os
import socket

import uvicorn
from starlette.applications import Starlette
from uvicorn.protocols.http.h11_impl import H11Protocol

from tf_mumt.errors import MumtError

CLOSING_SECONDS = 30  # for the open requests, once the server is told to stop
PATIENCE_SECONDS = 10  # for a request's headers, and for a client to take more of its answer


class _Connection(H11Protocol):
    """uvicorn's own timer starts only after a first answer, and any byte that arrives stops it."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(PATIENCE_SECONDS, self._drop_if_stalled, 0)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(PATIENCE_SECONDS, self._drop_if_stalled, 0)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _drop_if_stalled(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_answering = self.cycle is not None and not self.cycle.response_complete
        if unsent != unsent_before if unsent else is_answering:
            self._timer = self.loop.call_later(PATIENCE_SECONDS, self._drop_if_stalled, unsent)
        else:
            self.transport.abort()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "There is no such host"
        raise MumtError(f"Cannot listen on {host}, port {port}: {cause}. Change --host or --port.") from None
    # Connections inherit this. Without it, an answer's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def make_server(app: Starlette) -> uvicorn.Server:
    # A query string may hold a text or the key, and the form parser's warnings quote the body.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="error",
        http=_Connection,
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=CLOSING_SECONDS,
    )
    return uvicorn.Server(config)
