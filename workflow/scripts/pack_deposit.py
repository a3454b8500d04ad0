from typing import TYPE_CHECKING

from pdecore import layout
from pdecore.archive.pins import read_pins
from pdecore.errors import exit_on_error
from pdecore.provenance.deposit import write_deposit

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with exit_on_error(snakemake.log[0]):
    # The licence of the Kaggle logs is unstated, so they are never passed on.
    kaggle = read_pins(snakemake.input.pins).get(layout.KAGGLE_LOGS.as_posix(), "")
    write_deposit(snakemake.output[0], withheld_hashes=[kaggle], **snakemake.params.deposit)
