from typing import TYPE_CHECKING

from pdecore.analysis.tables import write_table
from pdecore.analysis.usage import usage_table
from pdecore.archive.run import read_runs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

write_table(usage_table(read_runs(snakemake.input.runs)), snakemake.output[0])
