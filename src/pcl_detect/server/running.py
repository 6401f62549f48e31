"""Running the application on uvicorn."""

import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI


def server_for(app: FastAPI) -> uvicorn.Server:
    # No access log, as an upload's address holds the draft's name.
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def running(app: FastAPI) -> Iterator[str]:
    """Serve from a thread, on a free loopback port, and yield the address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()
