"""An architecture, by name."""

from collections.abc import Callable, Mapping
from functools import partial

from torch import nn

from pdecore.solvers.models.amg import Amg
from pdecore.solvers.models.fno import Fno
from pdecore.solvers.models.gnot import Gnot
from pdecore.solvers.models.layers import count_parameters
from pdecore.solvers.models.lno import Lno
from pdecore.solvers.models.transolver import Transolver

__all__ = ["build_network", "count_parameters"]


def build_network(
    name: str, size: Mapping[str, int], *, inputs: int, outputs: int, dimensions: int
) -> nn.Module:
    """A module from `Points` with `inputs` features to `outputs` values at each point."""
    makers: dict[str, Callable[..., nn.Module]] = {
        "GNOT": partial(Gnot, dimensions=dimensions),
        "Transolver": Transolver,
        "Transolver++": partial(Transolver, adaptive=True),
        "LNO": Lno,
        "AMG": Amg,
        "FNO": partial(Fno, axes=dimensions),
    }
    return makers[name](inputs, outputs, **size)
