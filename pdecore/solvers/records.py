"""What is kept of one method on one dataset: a file of JSON lines, and a sample rollout."""

import io
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdecore.errors import PdecoreError
from pdecore.hashing import sha256_json
from pdecore.solvers.methods import Baseline
from pdecore.solvers.storing import write_whole

# Raise this when a change to a model, the trainer or a metric changes scores. Everything then
# trains again, into new records. The searches have a revision of their own, in search/plan.py.
REVISION = 1

Entry = dict[str, Any]


class Record:
    """Named by a hash of what was trained, so a change of settings never meets an old score.

    After the header, each entry is a `trial` (a training, scored on validation), a `test`, or a
    `dash` (why there is no score).
    """

    def __init__(self, folder: Path, dataset: str, identity: str, method: Baseline) -> None:
        self.header = {"revision": REVISION, "data": identity, "method": asdict(method)}
        self.key = sha256_json(self.header)[:12]
        stem = re.sub(r"\W", "p", method.name.lower())
        self.path = folder / dataset / f"{stem}-{self.key}.jsonl"
        self.rollout = self.path.with_suffix(".npz")
        self.entries = _read(self.path)

    def find(self, kind: str, **fields: object) -> list[Entry]:
        wanted = {"kind": kind, **fields}.items()
        return [e for e in self.entries if all(e.get(name) == value for name, value in wanted)]

    def append(self, kind: str, **fields: object) -> None:
        new = [] if self.entries else [{"kind": "header", **self.header}]
        self.entries += [*new, {"kind": kind, **fields}]
        lines = (json.dumps(entry, allow_nan=False) + "\n" for entry in self.entries)
        write_whole(self.path, map(str.encode, lines))

    def keep_rollout(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        content = io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **arrays)
        write_whole(self.rollout, [content.getvalue()])

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.path, self.rollout) if path.exists()]


def _read(path: Path) -> list[Entry]:
    if not path.exists():
        return []
    entries = []
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            entries += [dict(json.loads(line))] if line.strip() else []
        except (ValueError, TypeError):
            raise PdecoreError(
                f"{path}:{number} is damaged; restore the file, or delete it to train again"
            ) from None
    return entries
