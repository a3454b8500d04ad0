"""Hashes of files and of plain data."""

import hashlib
import json
from pathlib import Path


def sha256_file(path: str | Path) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sha256_json(content: object) -> str:
    """The order of keys does not count. Archived records are found by this hash."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
