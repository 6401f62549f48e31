"""`client.py SOCKET ARGUMENTS...` stands in for `python ARGUMENTS...`, and imports little."""

import marshal
import os
import socket
import sys

address, *arguments = sys.argv[1:]
if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-c", "-m")):
    os.execv(sys.executable, [sys.executable, *arguments])

with socket.socket(socket.AF_UNIX) as server:
    server.connect(address)
    socket.send_fds(server, [b"."], [0, 1, 2, os.open(".", os.O_RDONLY)])
    server.sendall(marshal.dumps((arguments, dict(os.environ))))
    server.shutdown(socket.SHUT_WR)
    status = server.recv(1)
sys.exit(status[0] if status else "Traceback: none, as the forked process died.")
