from pathlib import Path

from snakemake.script import snakemake

from pdecore.analysis.tables import read_table
from pdecore.errors import exit_on_error
from pdecore.reporting.figures.gallery import write_figures

with exit_on_error(snakemake.log[0]):
    tables = {name: read_table(path) for name, path in snakemake.input.items() if name != "code"}
    write_figures(tables, [Path(path) for path in snakemake.output])
