"""Output that no text can use to drive the terminal, and that outlives its reader."""

import os
import sys
from typing import Any, TextIO

from pdecore.errors import PdecoreError
from pdecore.reporting.plain_text import printable


class InterruptedWorkError(PdecoreError):
    """The user pressed Ctrl-C. The message says what was saved."""


def say(text: str) -> None:
    _write(sys.stdout, text + "\n")


def warn(text: str) -> None:
    _write(sys.stderr, text + "\n")


def flush_output() -> None:
    """For what argparse has printed."""
    _write(sys.stdout, "")


class LastingStream:
    """Drops its output once the reader has gone, so that a paid session still reaches its log."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, self._stream.fileno())
            os.close(nowhere)
        return len(text)

    def flush(self) -> None:
        self.write("")


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    encodable = printable(text).encode(encoding, "backslashreplace").decode(encoding)
    LastingStream(stream).write(encodable)
