"""The `pdecore` command. See docs/cli.md.

A command is a module of `commands`, named in `COMMANDS`, with a docstring, `add_arguments` and
`execute`. So that `--help` is quick, it imports NumPy, pydantic and the rest inside `execute`.
"""

import os
import sys
from collections.abc import Sequence

from pdecore.cli.commands import init, play, run, show, sweep, validate, verify
from pdecore.cli.parsing import UsageError, parse
from pdecore.cli.terminal import InterruptedWorkError, flush_output, warn
from pdecore.errors import PdecoreError

COMMANDS = {
    "run": run,
    "sweep": sweep,
    "play": play,
    "show": show,
    "validate": validate,
    "init": init,
    "verify": verify,
}


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    # Our matrices are small, so BLAS threads would only wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        arguments = parse(COMMANDS, sys.argv[1:] if words is None else words)
        COMMANDS[arguments.command].execute(arguments)
    except KeyboardInterrupt:
        warn("interrupted")
        return 130
    except InterruptedWorkError as error:
        warn(str(error))
        return 130
    except PdecoreError as error:
        warn(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        warn(f"error: {cause}")
        return 1
    finally:
        flush_output()
    return 0
