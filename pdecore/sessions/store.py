"""Which journal in a folder belongs to which planned session. Content decides, not file names."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from pdecore.sessions.journal import Record, read_header, read_journal
from pdecore.sessions.spec import PlannedSession, spec_key


def _same_alias(session: PlannedSession, header: Record) -> bool:
    return bool(header["alias"] == session.alias)


def _same_address(session: PlannedSession, header: Record) -> bool:
    return bool(header["settings"].get("base_url") == session.settings.base_url)


# Two ports of one host may serve different weights under one name, and the spec holds no port.
# So a journal goes to one alias only, which must have kept either its name or its address.
_CLAIMS: tuple[Callable[[PlannedSession, Record], bool], ...] = (
    lambda session, header: _same_alias(session, header) and _same_address(session, header),
    _same_alias,
    _same_address,
)


def locate_journals(plan: Sequence[PlannedSession], folder: str | Path) -> list[Path]:
    """Each session's journal: the one it has, or else the path at which it will be written."""
    unclaimed: dict[str, dict[Path, Record]] = defaultdict(dict)
    for path in sorted(Path(folder).rglob("[!.]*.jsonl")) if plan else ():
        if header := read_header(path):
            unclaimed[spec_key(header["spec"])][path] = header
    taken = {path for journals in unclaimed.values() for path in journals}
    found: dict[int, Path] = {}
    for claims in _CLAIMS:
        for index, session in enumerate(plan):
            journals = unclaimed.get(session.spec.key, {})
            matches = [path for path, header in journals.items() if claims(session, header)]
            if matches and index not in found:
                found[index] = _furthest(matches)
                del journals[found[index]]
    for index, session in enumerate(plan):
        if index not in found:
            found[index] = _free_path(Path(folder), session.stem, taken)
            taken.add(found[index])
    return [found[index] for index in range(len(plan))]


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
