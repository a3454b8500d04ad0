"""LNO: a transformer on latent tokens, each a weighted mean of the points."""

from torch import Tensor, nn

from pdecore.solvers.models.layers import Points, ResidualMlp, mlp


class _Block(nn.Module):
    def __init__(self, width: int, hidden: int, heads: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, heads, bias=False, batch_first=True)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), mlp(width, hidden, width, activation=nn.GELU)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm(tokens)
        tokens = tokens + self.attention(normed, normed, normed, need_weights=False)[0]
        return tokens + self.feed_forward(tokens)


class Lno(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        width: int,
        hidden: int,
        heads: int,
        blocks: int,
        tokens: int,
    ) -> None:
        super().__init__()
        self.embed = ResidualMlp(inputs, width, width)
        self.logits = nn.Linear(width, tokens, bias=False)
        self.blocks = nn.Sequential(*(_Block(width, hidden, heads) for _ in range(blocks)))
        self.decode = ResidualMlp(width, width, outputs)

    def forward(self, points: Points) -> Tensor:
        x = self.embed(points.features)
        weights = self.logits(x).softmax(-1)
        tokens = weights.mT @ x / (weights.sum(1)[..., None] + 1e-6)
        return self.decode(weights @ self.blocks(tokens))
