"""Running the application on uvicorn."""

import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from pcl_detect.server import limits


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family)
    # Connections inherit this. Without it, an answer's body waits 40 ms for the client to
    # acknowledge its headers. asyncio sets it only on the sockets that it makes itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        # An upload's address holds the draft's name.
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=limits.STOPPING_SECONDS,
    )
    return uvicorn.Server(config)


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def running(app: FastAPI, port: int = 0) -> Iterator[str]:
    """Serve from a thread, on a loopback port (any free one for 0), and yield the address."""
    with listen("127.0.0.1", port) as listener:
        server = server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()
