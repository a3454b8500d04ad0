"""Output that no text can use to drive the terminal, and that outlives its reader."""

import os
import sys
from typing import TextIO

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


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(printable(text).encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except BrokenPipeError:
        # A paid session goes on to its log even if nobody is reading.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, stream.fileno())
        os.close(nowhere)
