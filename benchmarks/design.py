"""A clean `snakemake design`, and then the rest of the paper, on two cores."""

import tempfile
from pathlib import Path

from benchmarks.build import build, copy_project
from benchmarks.harness import at_most, finish

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        project = copy_project(Path(scratch))
        seconds, memory = build(project, "design")
        rest, _ = build(project, "paper")
    finish(
        at_most("snakemake design, s", seconds, 90),
        at_most("its peak memory, GB", memory, 1),
        at_most("the rest of the paper, s", rest, 60),
    )
