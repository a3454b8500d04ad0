"""The Fourier neural operator of the `neuraloperator` library, on points that form a grid."""

from neuralop.models import FNO
from torch import Tensor, nn

from pdecore.errors import PdecoreError
from pdecore.solvers.models.layers import Points


class Fno(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, *, axes: int, width: int, blocks: int, modes: int
    ) -> None:
        super().__init__()
        self.axes = axes
        # The features already hold the coordinates.
        self.operator = FNO(
            (modes,) * axes, inputs, outputs, width, n_layers=blocks, positional_embedding=None
        )

    def forward(self, points: Points) -> Tensor:
        if points.grid_shape is None:
            raise PdecoreError("FNO needs a grid")
        # A grid of fewer axes is one point thick along the others.
        shape = (1,) * (self.axes - len(points.grid_shape)) + points.grid_shape
        fields = points.features.mT.reshape(len(points.features), -1, *shape)
        predicted = self.operator(fields)
        return predicted.flatten(2).mT
