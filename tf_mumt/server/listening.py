"""The socket, and uvicorn on it."""

import ipaddress
import logging
import os
import socket

import uvicorn
from starlette.applications import Starlette

from tf_mumt.errors import MumtError

CLOSING_SECONDS = 30  # for the open requests, once the server is told to stop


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
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=CLOSING_SECONDS,
    )
    return uvicorn.Server(config)
