"""Which journal in a folder belongs to which planned session. Content decides, not file names."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from pdecore.sessions.journal import Journal, Record, read_header, read_journal
from pdecore.sessions.spec import spec_key

RENAMES = "renames.jsonl"


class Planned(Protocol):
    """Whatever keeps a journal."""

    @property
    def key(self) -> str: ...
    @property
    def stem(self) -> str: ...
    @property
    def alias(self) -> str: ...
    @property
    def address(self) -> str | None: ...


class _Name(NamedTuple):
    alias: str
    address: str | None


# Two ports of one host may serve different weights under one model id, and the spec holds no port.
# So a journal goes to one alias only, which must have kept either its alias or its address.
_CLAIMS: tuple[Callable[[_Name, _Name], bool], ...] = (
    lambda now, known: now == known,
    lambda now, known: now.alias == known.alias,
    lambda now, known: now.address == known.address,
)


def locate_journals(plan: Sequence[Planned], folder: str | Path) -> list[Path]:
    """Each session's journal: the one it has, or else the path at which it will be written."""
    folder = Path(folder)
    renames = _read_renames(folder)
    unclaimed: dict[str, dict[Path, set[_Name]]] = defaultdict(dict)
    for path in sorted(folder.rglob("[!.]*.jsonl")) if plan else ():
        if path.name != RENAMES and (header := read_header(path)):
            first = _first_name(header)
            unclaimed[spec_key(header["spec"])][path] = {first, *renames[first]}
    taken = {path for journals in unclaimed.values() for path in journals}
    found: dict[int, Path] = {}
    for claims in _CLAIMS:
        for index, session in enumerate(plan):
            journals, now = unclaimed.get(session.key, {}), _name(session)
            matches = [p for p, names in journals.items() if any(claims(now, n) for n in names)]
            if matches and index not in found:
                found[index] = _furthest(matches)
                del journals[found[index]]
    for index, session in enumerate(plan):
        if index not in found:
            found[index] = _free_path(folder, session.stem, taken)
            taken.add(found[index])
    return [found[index] for index in range(len(plan))]


def remember_renames(
    plan: Sequence[Planned], journals: Sequence[Journal], folder: str | Path
) -> None:
    """Note each new alias or port, so that the other of the two may change next."""
    known = _read_renames(Path(folder))
    begun = (pair for pair in zip(plan, journals, strict=True) if pair[1].records)
    for first, now in dict.fromkeys((_first_name(j.header), _name(s)) for s, j in begun):
        if now not in {first, *known[first]}:
            # A read-only folder can still be analysed.
            with suppress(OSError), Path(folder, RENAMES).open("a", encoding="ascii") as stream:
                stream.write(json.dumps({"first": first, "now": now}) + "\n")


def _name(session: Planned) -> _Name:
    return _Name(session.alias, session.address)


def _first_name(header: Record) -> _Name:
    return _Name(header["alias"], header["settings"].get("base_url"))


def _read_renames(folder: Path) -> dict[_Name, set[_Name]]:
    renames: dict[_Name, set[_Name]] = defaultdict(set)
    path = folder / RENAMES
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, TypeError, KeyError):  # A half-written line.
            entry = json.loads(line)
            renames[_Name(*entry["first"])].add(_Name(*entry["now"]))
    return renames


def _furthest(paths: list[Path]) -> Path:
    """Of copies of one journal, the one that got furthest."""
    if len(paths) == 1:
        return paths[0]
    return max(map(read_journal, paths), key=lambda j: (j.finished, len(j.records))).path


def _free_path(folder: Path, stem: str, taken: set[Path]) -> Path:
    path, copy = folder / f"{stem}.jsonl", 1
    while path in taken:
        copy += 1
        path = folder / f"{stem}_{copy}.jsonl"
    return path
