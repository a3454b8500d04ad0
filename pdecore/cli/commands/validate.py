"""Check run logs against their seeds and themselves, and list every fault.

The paths are checked together, as the workflow checks its `archives`.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pdecore.cli.terminal import say

_SUMMARIES = ("sweep_results.json", "sweep_results_design.json")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a log, a folder or a ZIP file"
    )


def execute(arguments: Namespace) -> None:
    from pdecore.archive.study import load_study

    paths = _outermost([_with_its_logs(path.expanduser()) for path in arguments.paths])
    tables = next((path for path in paths if (path / "commands.csv").is_file()), None)
    say(load_study([path for path in paths if path != tables], published=tables).describe())


def _with_its_logs(path: Path) -> Path:
    """A summary can only be checked against the logs in its folder."""
    is_summary = path.name.lower() in _SUMMARIES and path.is_file()
    return path.parent if is_summary else path


def _outermost(paths: list[Path]) -> list[Path]:
    """A file that is named twice, or along with its folder, is no duplicate run."""
    by_place = {path.resolve(): path for path in paths}
    return [
        path
        for place, path in by_place.items()
        if not place.exists() or by_place.keys().isdisjoint(place.parents)
    ]
