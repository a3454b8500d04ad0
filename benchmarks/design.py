"""A clean `snakemake design` on two cores, in a copy of the project."""

import tempfile
from pathlib import Path

from benchmarks.build import build, copy_project
from benchmarks.harness import at_most, finish

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seconds, memory = build(copy_project(Path(scratch)), "design")
    finish(at_most("snakemake design, s", seconds, 90), at_most("its peak memory, GB", memory, 1))
