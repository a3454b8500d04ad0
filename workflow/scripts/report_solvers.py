import json
from pathlib import Path
from typing import TYPE_CHECKING

from pdecore.analysis.tables import read_table, write_table
from pdecore.errors import exit_on_error
from pdecore.reporting.figures.style import paper_style, save_figure
from pdecore.solvers.report.figures import draw_rollouts, draw_skill
from pdecore.solvers.report.search_figure import draw_searches
from pdecore.solvers.report.search_tables import tabulate_searches, with_searches
from pdecore.solvers.report.site_data import site_data
from pdecore.solvers.report.tables import tabulate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with exit_on_error(snakemake.log[0]):
    study = json.loads(Path(snakemake.input.scores).read_bytes())
    searches = json.loads(Path(snakemake.input.searches).read_bytes())
    tables = tabulate(study, read_table(snakemake.input.published))
    tables["solvers"] = with_searches(tables["solvers"], study, searches)
    for name, table in (tables | tabulate_searches(study, searches)).items():
        write_table(table, snakemake.output[name])
    with paper_style():
        save_figure(draw_skill(tables["solver_summary"]), snakemake.output.skill)
        save_figure(draw_rollouts(study["pairs"]), snakemake.output.rollouts)
        if searches:
            save_figure(draw_searches(study, searches), snakemake.output.searches)
    Path(snakemake.output.site).write_text(json.dumps(site_data(study, searches)), encoding="utf-8")
