"""Transolver and Transolver++: attention among a few learned slices of the points."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pdecore.solvers.models.layers import Points, merge_heads, mlp, split_heads


class _Slices(nn.Module):
    def __init__(self, width: int, heads: int, head_width: int, slices: int) -> None:
        super().__init__()
        self.heads = heads
        self.address = nn.Linear(width, heads * head_width)
        self.logits = nn.Linear(head_width, slices)
        nn.init.orthogonal_(self.logits.weight)
        self.temperature = nn.Parameter(torch.full((heads, 1, 1), 0.5))
        self.query_key_value = nn.Linear(head_width, 3 * head_width, bias=False)
        self.output = nn.Linear(heads * head_width, width)

    def attend(self, weights: Tensor, content: Tensor) -> Tensor:
        tokens = weights.mT @ content / (weights.sum(2)[..., None] + 1e-5)
        tokens = functional.scaled_dot_product_attention(*self.query_key_value(tokens).chunk(3, -1))
        return self.output(merge_heads(weights @ tokens))


class SliceAttention(_Slices):
    def __init__(self, width: int, heads: int, head_width: int, slices: int) -> None:
        super().__init__(width, heads, head_width, slices)
        self.content = nn.Linear(width, heads * head_width)

    def forward(self, x: Tensor) -> Tensor:
        logits = self.logits(split_heads(self.address(x), self.heads))
        weights = (logits / self.temperature).softmax(-1)
        return self.attend(weights, split_heads(self.content(x), self.heads))


class AdaptiveSliceAttention(_Slices):
    """Each point has its own temperature. The Gumbel noise is drawn in training only."""

    def __init__(self, width: int, heads: int, head_width: int, slices: int) -> None:
        super().__init__(width, heads, head_width, slices)
        self.warming = nn.Sequential(mlp(head_width, slices, 1, activation=nn.GELU), nn.GELU())

    def forward(self, x: Tensor) -> Tensor:
        address = split_heads(self.address(x), self.heads)
        temperature = (self.warming(address) + self.temperature).clamp(min=0.01)
        logits = self.logits(address)
        if self.training:
            logits = logits - (-torch.rand_like(logits).clamp(min=1e-10).log()).log()
        return self.attend((logits / temperature).softmax(-1), address)


def _deep_mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return mlp(inputs, hidden, hidden, hidden, outputs)


class Transolver(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        width: int,
        hidden: int,
        heads: int,
        blocks: int,
        slices: int,
        adaptive: bool = False,
    ) -> None:
        super().__init__()
        attention = AdaptiveSliceAttention if adaptive else SliceAttention
        self.encode = nn.Sequential(_deep_mlp(inputs, width, width), nn.LayerNorm(width))
        self.branches = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), branch)
            for _ in range(blocks)
            for branch in (
                attention(width, heads, width // heads, slices),
                _deep_mlp(width, hidden, width),
            )
        )
        self.decode = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), _deep_mlp(width, width, outputs)
        )

    def forward(self, points: Points) -> Tensor:
        x = self.encode(points.features)
        for branch in self.branches:
            x = x + branch(x)
        return self.decode(x)
