"""Which rule made each file, and from what. Loaded with the Snakefile, so it stays light."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypedDict


class Rule(Protocol):
    """What is needed of a Snakemake rule without wildcards."""

    @property
    def name(self) -> str: ...
    @property
    def input(self) -> Iterable[Any]: ...
    @property
    def output(self) -> Iterable[Any]: ...


class Origin(TypedDict):
    rule: str
    inputs: list[str]


def trace(target: str, rules: Iterable[Rule], *, skip: str) -> dict[str, Origin]:
    """The origin of every output behind the rule `target`, leaving out the rule `skip`."""
    by_name = {rule.name: rule for rule in rules}
    makers = {path: rule for rule in by_name.values() for path in _paths(rule.output)}
    origins: dict[str, Origin] = {}
    waiting, seen = [by_name[target]], {target, skip}
    while waiting:
        rule = waiting.pop()
        inputs = sorted(set(_paths(rule.input)))
        origins |= dict.fromkeys(_paths(rule.output), Origin(rule=rule.name, inputs=inputs))
        for maker in (makers[path] for path in inputs if path in makers):
            if maker.name not in seen:
                seen.add(maker.name)
                waiting.append(maker)
    return dict(sorted(origins.items()))


def leaves(origins: dict[str, Origin]) -> list[str]:
    """The files that rules read and no rule makes."""
    return sorted({path for origin in origins.values() for path in origin["inputs"]} - {*origins})


def files_under(*places: str | Path) -> list[str]:
    """These files and the files in these folders, without caches and editors' leftovers."""
    found = set()
    for place in map(Path, places):
        if place.is_file():
            found.add(relative(place))
        for folder, subfolders, names in os.walk(place):
            subfolders[:] = filter(_is_content, subfolders)
            found |= {relative(Path(folder, name)) for name in names if _is_content(name)}
    return sorted(found)


def relative(path: str | Path) -> str:
    """The path from the project's root, which is the working directory; it may start with `..`."""
    return Path(os.path.relpath(path)).as_posix()


def _is_content(name: str) -> bool:
    return not (name.startswith((".", "#")) or name.endswith("~") or name == "__pycache__")


def _paths(entries: Iterable[Any]) -> Iterator[str]:
    for entry in entries:
        if isinstance(entry, str | os.PathLike):
            yield relative(str(entry))
        elif isinstance(entry, Sequence):
            yield from _paths(entry)
        else:
            yield from _paths([entry({})])  # An input function, given no wildcards.
