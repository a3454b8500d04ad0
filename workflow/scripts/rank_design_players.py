from typing import TYPE_CHECKING

from pdecore import layout
from pdecore.analysis.design.ladder import ladder_tables
from pdecore.analysis.design.player_runs import player_runs_table
from pdecore.analysis.tables import write_table
from pdecore.archive.design_runs import load_design_runs
from pdecore.errors import exit_on_error

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with exit_on_error(snakemake.log[0]):
    runs = load_design_runs(snakemake.params.archives, pins=snakemake.input.pins)
    for name, table in ladder_tables(player_runs_table(runs, layout.DESIGNS)).items():
        write_table(table, snakemake.output[name])
