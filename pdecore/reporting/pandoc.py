"""Convert a filled manuscript to LaTeX or typst."""

import shutil
import subprocess
from pathlib import Path

import pypandoc

from pdecore.errors import PdecoreError

_FORMATS = {".tex": "latex", ".typ": "typst-citations"}
# Raw markup would reach only one of the two routes, and be dropped silently from the other.
_READER = "markdown-raw_tex-raw_html-auto_identifiers"


def convert(markdown: Path, target: Path, manuscript: Path, templates: Path | None = None) -> None:
    """Write `target`, .tex or .typ, with the references, filters and templates in `manuscript`."""
    templates = templates or manuscript / "templates"
    done = subprocess.run(
        [
            _pandoc(),
            f"--from={_READER}",
            f"--to={_FORMATS[target.suffix]}",
            f"--template={templates / f'article{target.suffix}'}",
            f"--lua-filter={templates / 'references.lua'}",
            *(f"--lua-filter={path}" for path in sorted(manuscript.glob("[!.]*.lua"))),
            "--citeproc",
            f"--bibliography={manuscript / 'references.bib'}",
            f"--lua-filter={templates / 'floats.lua'}",
            "--syntax-highlighting=none",
            "--wrap=none",
            "--eol=lf",
            "--fail-if-warnings",
            f"--output={target}",
            markdown,
        ],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        reason = " ".join(done.stderr.partition("stack traceback")[0].split())
        raise PdecoreError(f"pandoc could not write {target}: {reason}")


def _pandoc() -> str:
    # pypandoc would prefer a newer pandoc on the PATH to the pinned one.
    pinned = shutil.which("pandoc", path=Path(pypandoc.__file__).parent / "files")
    return pinned or str(pypandoc.get_pandoc_path())
