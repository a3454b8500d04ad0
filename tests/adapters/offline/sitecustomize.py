"""Loaded by the tests' subprocesses: any try to reach a host is refused and written down."""

import socket
import sys
from pathlib import Path


def _refuse(event, arguments):
    connecting = event == "socket.connect" and arguments[0].family != socket.AF_UNIX
    if connecting or event in ("socket.getaddrinfo", "socket.gethostbyname"):
        Path("contacted.txt").write_text(f"{event} {arguments}")
        raise OSError("the tests are offline")


sys.addaudithook(_refuse)
