"""`pcl serve`"""

import ipaddress
import socket
from collections.abc import Sequence
from pathlib import Path

from pcl_detect.detector import Detector
from pcl_detect.errors import PclError, warn
from pcl_detect.server.app import create_app
from pcl_detect.server.running import address_of, server_for


def serve(model: Path, host: str, port: int, other_names: Sequence[str], device: str) -> None:
    # Before the detector loads, so that a taken port shows at once.
    with _listen(host, port) as listener:
        detector = Detector.load(model, device)
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            warn("Other computers can reach this server, which has no password or encryption.")
        app = create_app(detector, model.resolve().name, [host, *other_names])
        print(f"Review drafts at {address_of(listener)} (Ctrl+C stops the server).", flush=True)
        server_for(app).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise PclError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or "
            "--host."
        ) from error
