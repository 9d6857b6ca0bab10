"""Listen on an address and run the app there."""

import socket

import uvicorn
from fastapi import FastAPI

from lesionkit.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        # Naming the protocol makes asyncio turn Nagle's delay off; with it, each answer would wait 40 ms.
        return socket.socket(
            family,
            socket.SOCK_STREAM,
            socket.IPPROTO_TCP,
            socket.create_server(address, family=family).detach(),
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(app: FastAPI) -> uvicorn.Server:
    """Start it with `.run([listener])`. It logs no requests, whose parameters may describe patients."""
    return uvicorn.Server(
        uvicorn.Config(app, log_level="warning", access_log=False, ws="none", server_header=False)
    )
