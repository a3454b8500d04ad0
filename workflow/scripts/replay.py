from snakemake.script import snakemake

from pdecore.analysis.replay import replay_tables
from pdecore.analysis.tables import write_table
from pdecore.archive.run import read_runs

for name, table in replay_tables(read_runs(snakemake.input.runs)).items():
    write_table(table, snakemake.output[name])
