"""A clean build of the paper, and one with nothing to do, in a copy of the project."""

import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

import psutil

from benchmarks.harness import at_most, finish

ROOT = Path(__file__).parent.parent


def build(folder: Path, target: str = "paper") -> tuple[float, float]:
    """Wall seconds, and the peak of the memory of all processes together, in GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "snakemake", target, "--cores", "2", "--quiet", "all"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder)},
        stdout=DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.Error):  # A job may end while it is being measured.
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"the build of {target} failed")
    return time.perf_counter() - start, peak / 1e9


def copy_project(folder: Path) -> Path:
    ignore = shutil.ignore_patterns(".*", "results", "*manifest.json")
    return Path(shutil.copytree(ROOT, folder / "project", ignore=ignore))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        project = copy_project(Path(scratch))
        clean, memory = build(project)
        no_op = min(build(project)[0] for _ in range(3))
    finish(
        at_most("clean build, s", clean, 180),
        at_most("its peak memory, GB", memory, 1),
        at_most("no-op, s", no_op, 3),
    )
