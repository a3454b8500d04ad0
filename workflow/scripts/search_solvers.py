import json
from pathlib import Path
from typing import TYPE_CHECKING

from pdecore import layout
from pdecore.errors import exit_on_error
from pdecore.providers import ModelSettings
from pdecore.sessions import receipts
from pdecore.solver_settings import SolverSettings
from pdecore.solvers.search.study import run_searches

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with exit_on_error(snakemake.log[0]):
    params = snakemake.params
    searches = run_searches(
        SolverSettings.model_validate(params.settings),
        {alias: ModelSettings.model_validate(model) for alias, model in params.models.items()},
        spending_cap=params.spending_cap,
        full_context=params.full_context,
        cores=snakemake.threads,
    )
    Path(snakemake.output.searches).write_text(json.dumps(searches), encoding="utf-8")
    receipts.write(Path(snakemake.output.receipt), params.journals, layout.search_journals())
