from typing import TYPE_CHECKING

import pandas as pd

from pdecore.analysis.design.tables import design_tables
from pdecore.analysis.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

episodes = pd.concat(map(read_table, snakemake.input.episodes), ignore_index=True)
for name, table in design_tables(episodes).items():
    write_table(table, snakemake.output[name])
