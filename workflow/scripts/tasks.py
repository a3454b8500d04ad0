from snakemake.script import snakemake

from pdecore.analysis.task_list import write_tasks

write_tasks(snakemake.params.difficulties, snakemake.params.seeds, snakemake.output[0])
