"""Make the PDF, with the same bytes whenever and wherever it is made."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import typst

from pdecore.errors import PdecoreError

_MOST_PASSES = 4
_SECONDS_A_PASS = 120
_BUILD_FOLDER = "latex"
_ENVIRONMENT = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1", "max_print_line": "10000"}

# TeX's message, and the source up to the fault.
_ERROR_LINES = re.compile(r"^(?:!|\S+\.\w+:\d+:).*", re.M), re.compile(r"^l\.\d+ .*", re.M)
_NOT_INSTALLED = re.compile(
    r"File `[^']+\.(?:sty|cls|def|fd|cfg)' not found"
    r"|Font \S+ (?:at \S+ )?not (?:loadable|found)"
    r"|can't find the format file"
)


class _NoTexError(PdecoreError):
    """The installation is at fault, and not the manuscript."""


def typeset(tex: Path, typ: Path, pdf: Path, *, engine: str = "auto") -> str:
    """Write `pdf` from one of the two sources, and say which route it took."""
    why = "as configured"
    if engine != "typst":
        try:
            _pdflatex(tex, pdf)
        except _NoTexError as error:
            if engine == "pdflatex":
                raise PdecoreError(f"{error}; install it, or set paper.engine to auto") from None
            why = f"because {error}"
        else:
            return f"{pdf} was typeset with pdflatex"
    _typst(typ, pdf)
    return f"{pdf} was typeset with typst, {why}"


def _pdflatex(tex: Path, pdf: Path) -> None:
    program = shutil.which("pdflatex")
    if program is None:
        raise _NoTexError("pdflatex was not found")
    # Leftovers of an earlier build could change the number of passes, or break this one.
    build = tex.parent / _BUILD_FOLDER / tex.stem
    shutil.rmtree(build, ignore_errors=True)
    build.mkdir(parents=True)
    for _ in range(_MOST_PASSES):
        if "Rerun to get" not in _latex_pass(program, tex, build):
            break
    (build / f"{tex.stem}.pdf").replace(pdf)


def _latex_pass(program: str, tex: Path, build: Path) -> str:
    log = build / f"{tex.stem}.log"
    options = ["-interaction=nonstopmode", "-halt-on-error", "-file-line-error", "-no-shell-escape"]
    try:
        done = subprocess.run(
            [program, *options, f"-output-directory={build.relative_to(tex.parent)}", tex.name],
            cwd=tex.parent,
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS_A_PASS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise PdecoreError(f"pdflatex ran for over {_SECONDS_A_PASS} s; see {log}") from None
    except OSError as error:
        raise _NoTexError(f"pdflatex does not start ({error.strerror})") from None
    if done.returncode == 0:
        return done.stdout
    if lacking := _NOT_INSTALLED.search(done.stdout):
        raise _NoTexError(f"TeX is incomplete ({lacking[0]})")
    if not log.exists():
        raise _NoTexError(f"pdflatex does not work (exit status {done.returncode}, and no log)")
    lines = [found[0].strip() for pattern in _ERROR_LINES if (found := pattern.search(done.stdout))]
    raise PdecoreError(f"pdflatex failed: {' '.join(lines) or 'it gave no reason'} (log: {log})")


def _typst(typ: Path, pdf: Path) -> None:
    source = typ.absolute()
    try:
        # The root is the results folder, where the figures are.
        typst.compile(source, pdf, root=source.parents[1], ignore_system_fonts=True, timestamp=0)
    except typst.TypstError as error:
        raise PdecoreError(f"typst failed on {typ}: {error.diagnostic.strip()}") from None
