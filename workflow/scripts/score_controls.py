from snakemake.script import snakemake

from pdecore.analysis.controls import controls_table
from pdecore.analysis.tables import write_table
from pdecore.config import ControlSettings

write_table(controls_table(ControlSettings(**snakemake.params.controls)), snakemake.output[0])
