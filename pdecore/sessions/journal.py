"""The append-only record of one session: one JSON object a line. See docs/models.md."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from pdecore.errors import PdecoreError
from pdecore.providers import Usage

FORMAT = 1

Record = dict[str, Any]

_FIELDS: dict[str, dict[str, type]] = {
    "session": {"format": int, "spec": dict, "alias": str, "settings": dict, "prompt": dict},
    "attempt": {"turn": int},
    "reply": {"turn": int, "text": str, "stop_reason": str, "usage": dict},
    "feedback": {"turn": int, "text": str, "commands": list},
    "end": {"reason": str, "log": dict},
}


@dataclass
class Journal:
    """The records so far. Only one that `open_journal` gave can be appended to."""

    path: Path
    records: list[Record]
    _stream: IO[bytes] | None = field(default=None, repr=False)

    def of_type(self, kind: str) -> list[Record]:
        return [record for record in self.records if record["type"] == kind]

    @property
    def header(self) -> Record:
        return self.records[0]

    @property
    def finished(self) -> bool:
        return bool(self.of_type("end"))

    @property
    def usage(self) -> Usage:
        return sum((Usage(**reply["usage"]) for reply in self.of_type("reply")), Usage())

    def append(self, kind: str, **fields: object) -> Record:
        """Returns once the record is on the disk itself."""
        assert self._stream is not None, "the journal was opened for reading"
        line = json.dumps({"type": kind, "time": time.time(), **fields}, allow_nan=False)
        self._stream.write(line.encode("ascii") + b"\n")
        self._stream.flush()
        os.fsync(self._stream.fileno())
        self.records.append(json.loads(line))
        return self.records[-1]


def read_journal(path: Path) -> Journal:
    """A journal that does not exist has no records, and a half-written last line is left out."""
    return Journal(path, _parse(path, path.read_bytes() if path.exists() else b"")[0])


def read_header(path: Path) -> Record | None:
    """None for a journal with no whole line, and for JSON lines of some other kind."""
    with path.open("rb") as stream:
        line = stream.readline()
    with suppress(ValueError, RecursionError):
        first = json.loads(line)
        if not isinstance(first, dict) or not {"type", "spec"} & set(first):
            return None
    records, _ = _parse(path, line)
    return records[0] if records else None


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """Become the journal's only writer. The system drops the lock when its process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise PdecoreError("another process is playing the same session") from None
    try:
        with path.open("a+b") as stream:
            stream.seek(0)
            content = stream.read()
            records, whole = _parse(path, content)
            if whole < len(content):
                stream.truncate(whole)
            elif content and not content.endswith(b"\n"):
                stream.write(b"\n")
            if not records:
                _sync_folders(path)
            yield Journal(path, records, stream)
    finally:
        lock.release()


def _parse(path: Path, content: bytes) -> tuple[list[Record], int]:
    """The whole records, and the number of bytes that they take."""
    records: list[Record] = []
    whole = 0
    for number, line in enumerate(content.splitlines(keepends=True), start=1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                if not line.endswith(b"\n") and whole + len(line) == len(content):
                    break
                record = None
            _check(path, number, record, records)
            records.append(record)
        whole += len(line)
    return records, whole


def _check(path: Path, number: int, record: Any, earlier: list[Record]) -> None:
    kind = record.get("type") if isinstance(record, dict) else None
    if kind == "session" and isinstance(record.get("format"), int) and record["format"] > FORMAT:
        raise PdecoreError(
            f"{path} has format {record['format']}; this release reads up to {FORMAT}, so upgrade"
        )
    sound = (
        isinstance(kind, str)
        and isinstance(record.get("time"), int | float)
        and (kind == "session") == (not earlier)
        and all(isinstance(record.get(name), t) for name, t in _FIELDS.get(kind, {}).items())
    )
    if sound and kind in ("reply", "feedback"):
        before = (r for r in reversed(earlier) if r["type"] in ("reply", "feedback"))
        last = next(before, {"type": "feedback", "turn": 0})
        sound = last["type"] != kind and record["turn"] == last["turn"] + (kind == "reply")
    if not sound:
        raise PdecoreError(
            f"{path}: line {number} is damaged or out of order; restore the file, "
            "or move it out of the folder to play its session anew"
        )


def _sync_folders(path: Path) -> None:
    """A new file outlasts a power cut only once the folders that name it are on the disk."""
    if os.name != "posix":
        return
    for folder in (path.parent, path.parent.parent):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
