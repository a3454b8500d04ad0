"""The package's files that a script runs, read off its imports so that no list can go stale."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pdecore import layout
from pdecore.provenance.lineage import relative

# A pattern and not `ast`: this runs whenever the Snakefile loads, and is far quicker.
_IMPORT = re.compile(r"^[ \t]*from pdecore([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def code_behind(script: Path) -> list[str]:
    """The script, and every module of the package that it imports, directly or not."""
    found, waiting = {script}, [script]
    while waiting:
        new = _imported_by(waiting.pop()) - found
        found |= new
        waiting += new
    return sorted(map(relative, found))


@cache
def _imported_by(file: Path) -> frozenset[Path]:
    source = file.read_text(encoding="utf-8")
    files = {path for match in _IMPORT.findall(source) for path in _files_named(*match)}
    if file.name == "__init__.py" and "__path__" in source:  # It finds its modules at run time.
        files.update(file.parent.glob("*.py"))
    return frozenset(files)


def _files_named(module: str, names: str) -> Iterator[Path]:
    path = layout.PACKAGE.joinpath(*module.split("."))
    if not path.is_dir():
        yield path.with_suffix(".py")
        return
    for name in re.findall(r"\w+", names.partition("#")[0]):
        submodules = (path / f"{name}.py", path / name / "__init__.py")
        yield next(filter(Path.is_file, submodules), path / "__init__.py")
