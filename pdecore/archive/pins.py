"""Pinned hashes of inputs, in the format of `sha256sum`."""

import re
from pathlib import Path

from pdecore.archive.findings import Findings
from pdecore.errors import PdecoreError
from pdecore.hashing import sha256_file


def read_pins(path: str | Path) -> dict[str, str]:
    """The expected SHA-256 of each file, by its path from the project's root."""
    pins = {}
    for number, line in enumerate(Path(path).read_text("utf-8-sig").splitlines(), start=1):
        if match := re.fullmatch(r"([0-9a-fA-F]{64}) [ *](.+)", line.strip()):
            pins[match[2]] = match[1].lower()
        elif line.strip() and not line.lstrip().startswith("#"):
            raise PdecoreError(f"{path}:{number}: expected a SHA-256, two spaces and a path")
    return pins


def check_pins_present(pins: dict[str, str], archives: list[Path], findings: Findings) -> None:
    """A pinned log that is gone from a folder in use would shrink the study unseen."""
    folders = {archive.resolve() for archive in archives}
    for file in map(Path, pins):
        if not file.exists() and folders.intersection(file.resolve().parents):
            findings.fault(str(file), "sha256", "is pinned, but the file is missing")


def check_pins(pins: dict[str, str], files: list[Path], findings: Findings) -> None:
    """Check those of `files` that are pinned."""
    expected = {Path(name).resolve(): digest for name, digest in pins.items()}
    for file in files:
        pinned = expected.get(file.resolve())
        if pinned and file.is_file() and (found := sha256_file(file)) != pinned:
            findings.fault(str(file), "sha256", f"is {found}, but {pinned} is pinned")
