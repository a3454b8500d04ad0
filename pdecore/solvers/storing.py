"""How the study's numbers and files reach the disk."""

import math
import os
from collections.abc import Iterable
from pathlib import Path


def finite(value: float | None) -> float | None:
    """JSON has no infinity, so null stands for a value that diverged."""
    return value if value is not None and math.isfinite(value) else None


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """A killed run leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
