"""`pcl serve`"""

import ipaddress
import signal
import socket
from collections.abc import Sequence
from pathlib import Path

from pcl_detect.core.errors import PclError, warn
from pcl_detect.detector.detector import Detector
from pcl_detect.detector.names import DetectorName
from pcl_detect.server.app import create_app
from pcl_detect.server.running import address_of, listen, server_for
from pcl_detect.tables.verdicts import VerdictFile


def serve(
    model: DetectorName,
    host: str,
    port: int,
    other_names: Sequence[str],
    device: str,
    verdicts: Path | None,
) -> None:
    # Before the detector loads, so that a faulty table or a taken port shows at once.
    file = VerdictFile(verdicts) if verdicts else None
    with _listen(host, port) as listener:
        detector = Detector.load(model, device)
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            also = f" They can read and change {verdicts}." if verdicts else ""
            warn(
                f"Other computers can reach this server, which has no password or encryption.{also}"
            )
        app = create_app(detector, names=[host, *other_names], verdicts=file)
        # uvicorn stops, then raises the signal again. Python's own handler would go on to wait for
        # the thread that is scoring or reading, for as long as that takes.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        print(
            f"Review drafts with {detector.name} at {address_of(listener)} "
            "(Ctrl+C stops the server).",
            flush=True,
        )
        server_for(app).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return listen(host, port)
    except OSError as error:
        raise PclError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or "
            "--host."
        ) from error
