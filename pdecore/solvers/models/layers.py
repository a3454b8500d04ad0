"""What the architectures share: their input, and small building blocks."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional


class Points(NamedTuple):
    """A batch of equally large point sets."""

    features: Tensor  # (batch, points, channels): coordinates, state and conditioning together
    coordinates: Tensor  # (batch, points, dimensions)
    grid_shape: tuple[int, ...] | None


def mlp(*widths: int, activation: Callable[[], nn.Module] = nn.ReLU) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), activation()]
    return nn.Sequential(*layers[:-1])


class ResidualMlp(nn.Module):
    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width)
        self.middle = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.last = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = functional.gelu(self.first(x))
        for layer in self.middle:
            x = x + functional.gelu(layer(x))
        return self.last(x)


def split_heads(x: Tensor, heads: int) -> Tensor:
    """(batch, points, heads * width) to (batch, heads, points, width)."""
    return x.reshape(*x.shape[:2], heads, -1).transpose(1, 2)


def merge_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


def count_parameters(model: nn.Module) -> int:
    """A complex weight counts twice."""
    return sum(p.numel() * (1 + p.is_complex()) for p in model.parameters())
