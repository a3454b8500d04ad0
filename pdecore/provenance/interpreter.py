"""Keep every job on the interpreter whose packages the manifest records."""

import os
import shlex
import sys
from pathlib import Path


def make_interpreter_shell_safe() -> None:
    """Snakemake puts `sys.executable` in shell commands unquoted, so a space in it fails every job.

    Such an interpreter goes by its bare name instead, with its folder first on the path.
    """
    if shlex.quote(sys.executable) != sys.executable:
        interpreter = Path(sys.executable)
        os.environ["PATH"] = os.pathsep.join([str(interpreter.parent), *os.get_exec_path()])
        sys.executable = interpreter.name
