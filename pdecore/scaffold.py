"""Lay out a new study from the workflow, manuscript and tables that ship with the package."""

import shutil
from pathlib import Path

from pdecore import layout
from pdecore.errors import PdecoreError

# pyproject.toml puts these in the wheel, under pdecore/study_files/.
PARTS = (
    "Snakefile",
    "workflow",
    "config/config.yaml",
    "paper",
    "examples",
    "paper-solvers",
    "archive/published",
    "archive/designs",
    "archive/solvers",
    "provenance/inputs.sha256",
)

_GITIGNORE = (
    "/results/\n/downloads/\n/provenance/*manifest.json\n.snakemake/\n/archive/**/.*.lock\n"
)
_GITATTRIBUTES = "# Records are pinned by hash, so git must never convert them.\narchive/** -text\n"


def study_files() -> Path:
    """The folder that holds the `PARTS`: inside an installed package, or else the checkout."""
    shipped = layout.PACKAGE / "study_files"
    return shipped if shipped.is_dir() else layout.PACKAGE.parent


def create_study(folder: Path) -> None:
    """Write a study into `folder`. If one of its files is already there, nothing is written."""
    source = study_files()
    if folder.exists() and not folder.is_dir():
        raise PdecoreError(f"{folder} is a file; give a folder for the study")
    if taken := [part for part in (*PARTS, "profiles") if (folder / part).exists()]:
        raise PdecoreError(f"{folder} already holds {', '.join(taken)}; nothing was written")
    for part in PARTS:
        (folder / part).parent.mkdir(parents=True, exist_ok=True)
        if (source / part).is_dir():
            ignore = shutil.ignore_patterns("__pycache__", ".*")
            shutil.copytree(
                source / part, folder / part, ignore=ignore, copy_function=shutil.copyfile
            )
        else:
            shutil.copyfile(source / part, folder / part)
    _link_profiles(folder)
    for name, text in ((".gitignore", _GITIGNORE), (".gitattributes", _GITATTRIBUTES)):
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")


def _link_profiles(folder: Path) -> None:
    """Snakemake looks for the default profile beside the Snakefile."""
    try:
        (folder / "profiles").symlink_to("workflow/profiles", target_is_directory=True)
    except OSError:  # Some file systems have no links.
        shutil.copytree(folder / "workflow/profiles", folder / "profiles")
