import json
from pathlib import Path
from typing import TYPE_CHECKING

from pdecore.analysis.tables import read_table, write_table
from pdecore.errors import exit_on_error
from pdecore.reporting.figures.style import paper_style, save_figure
from pdecore.solvers.report.figures import draw_rollouts, draw_skill
from pdecore.solvers.report.tables import tabulate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with exit_on_error(snakemake.log[0]):
    study = json.loads(Path(snakemake.input.scores).read_bytes())
    tables = tabulate(study, read_table(snakemake.input.published))
    for name, table in tables.items():
        write_table(table, snakemake.output[name])
    with paper_style():
        save_figure(draw_skill(tables["solver_summary"]), snakemake.output.skill)
        save_figure(draw_rollouts(study["pairs"]), snakemake.output.rollouts)
