"""How long `pdecore --help` takes, and each command's, from the start of the process."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.harness import at_most, finish, seconds
from pdecore.cli import COMMANDS

PROGRAM = Path(sys.executable).with_name("pdecore")


def help_seconds(*words: str) -> float:
    ask = partial(subprocess.run, [PROGRAM, *words, "--help"], check=True, capture_output=True)
    return seconds(ask, repeats=5)


if __name__ == "__main__":
    finish(
        at_most("seconds for pdecore --help", help_seconds(), 0.5),
        *(at_most(f"seconds for pdecore {c} --help", help_seconds(c), 0.5) for c in COMMANDS),
    )
