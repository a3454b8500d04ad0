from pathlib import Path
from typing import TYPE_CHECKING

from pdecore.errors import exit_on_error
from pdecore.solvers.simulations.generate import generate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with exit_on_error(snakemake.log[0]):
    generate(snakemake.params.dataset, snakemake.params.scale, Path(snakemake.output[0]))
