from typing import TYPE_CHECKING

from pdecore.analysis.controls import controls_table
from pdecore.analysis.tables import write_table
from pdecore.config import ControlSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

write_table(controls_table(ControlSettings(**snakemake.params.controls)), snakemake.output[0])
