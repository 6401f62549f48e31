"""Debian's Firefox, driven by its Marionette protocol, as Playwright cannot open a page in it."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from functools import partial

PREFERENCES = {
    "marionette.port": 0,
    # With these, the browser calls no site of its own accord.
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "app.update.disabledForTesting": True,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


def find_firefox():
    return shutil.which("firefox-esr")


@contextmanager
def firefox(profile):
    """Yields a function that sends a WebDriver command."""
    lines = [f'user_pref("{key}", {json.dumps(value)});' for key, value in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [find_firefox(), "--headless", "--no-remote", "--marionette", "--profile", profile]
    with subprocess.Popen(command) as process:
        try:
            port = profile / "MarionetteActivePort"
            while not (port.exists() and port.read_text()):
                assert process.poll() is None
                time.sleep(0.1)
            with (
                socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection,
                connection.makefile("rwb") as stream,
            ):
                _receive(stream)
                _send(stream, "NewSession")
                yield partial(_send, stream)
        finally:
            process.terminate()


def _send(stream, command, **parameters):
    message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
    stream.write(b"%d:%b" % (len(message), message))
    stream.flush()
    _, _, error, result = _receive(stream)
    assert not error, error
    return result.get("value")


def _receive(stream):
    length = b""
    while (digit := stream.read(1)).isdigit():
        length += digit
    return json.loads(stream.read(int(length)))
