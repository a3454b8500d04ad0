"""GNOT: linear attention, with experts that a gate on the coordinates mixes."""

from torch import Tensor, nn

from pdecore.solvers.models.layers import Points, ResidualMlp, merge_heads, mlp, split_heads

_EXPERTS = 2


class LinearAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x: Tensor, context: Tensor) -> Tensor:
        query = split_heads(self.query(x), self.heads).softmax(-1)
        key = split_heads(self.key(context), self.heads).softmax(-1)
        value = split_heads(self.value(context), self.heads)
        total = (query * key.sum(2, keepdim=True)).sum(-1, keepdim=True)
        return self.output(merge_heads(query + query @ (key.mT @ value) / total))


class _Mixture(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.experts = nn.ModuleList(
            mlp(width, hidden, width, activation=nn.GELU) for _ in range(_EXPERTS)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, gate: Tensor) -> Tensor:
        x = self.norm(sum(gate[..., i, None] * expert(x) for i, expert in enumerate(self.experts)))
        return x


class _Block(nn.Module):
    def __init__(self, dimensions: int, width: int, hidden: int, heads: int) -> None:
        super().__init__()
        self.gate = mlp(dimensions, hidden, hidden, _EXPERTS, activation=nn.GELU)
        self.query_norm, self.context_norm, self.self_norm = (nn.LayerNorm(width) for _ in range(3))
        self.cross_attention = LinearAttention(width, heads)
        self.self_attention = LinearAttention(width, heads)
        self.first_mixture = _Mixture(width, hidden)
        self.second_mixture = _Mixture(width, hidden)

    def forward(self, x: Tensor, context: Tensor, coordinates: Tensor) -> Tensor:
        gate = self.gate(coordinates).softmax(-1)
        x = x + self.cross_attention(self.query_norm(x), self.context_norm(context))
        x = x + self.first_mixture(x, gate)
        normed = self.self_norm(x)
        x = x + self.self_attention(normed, normed)
        return x + self.second_mixture(x, gate)


class Gnot(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        dimensions: int,
        width: int,
        hidden: int,
        heads: int,
        blocks: int,
    ) -> None:
        super().__init__()
        self.embed_queries = ResidualMlp(inputs, width, width)
        self.embed_context = ResidualMlp(inputs, width, width)
        self.blocks = nn.ModuleList(_Block(dimensions, width, hidden, heads) for _ in range(blocks))
        self.decode = ResidualMlp(width, width, outputs)

    def forward(self, points: Points) -> Tensor:
        x = self.embed_queries(points.features)
        context = self.embed_context(points.features)
        for block in self.blocks:
            x = block(x, context, points.coordinates)
        return self.decode(x)
