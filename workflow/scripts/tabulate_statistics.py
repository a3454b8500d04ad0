from snakemake.script import snakemake

from pdecore.analysis.statistics import statistics_tables
from pdecore.analysis.tables import write_table
from pdecore.archive.run import read_runs
from pdecore.errors import exit_on_error

with exit_on_error(snakemake.log[0]):
    for name, table in statistics_tables(read_runs(snakemake.input.runs)).items():
        write_table(table, snakemake.output[name])
