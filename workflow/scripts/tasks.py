from typing import TYPE_CHECKING

from pdecore.analysis.task_list import write_tasks

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

write_tasks(snakemake.params.difficulties, snakemake.params.seeds, snakemake.output[0])
