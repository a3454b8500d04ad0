"""From samples to standardised tensors, and from a model's output back to predictions."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pdecore.solvers.data.reading import Split
from pdecore.solvers.data.sample import Array, Sample
from pdecore.solvers.models.layers import Points

_SAMPLES_FOR_STATISTICS = 256


class Batch(NamedTuple):
    points: Points
    outputs: int  # The last so many points are those to predict at.
    channel_mask: Tensor  # (batch, 1, channels)


class AtOutputs(nn.Module):
    """A network's values at a batch's output points, with padded channels zeroed."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch) -> Tensor:
        values = self.network(batch.points)
        return values[:, -batch.outputs :] * batch.channel_mask


class Scaling:
    """The mean and the spread of each column, with every sample weighted alike."""

    def __init__(self, tables: Iterable[Array]) -> None:
        moments = [(each.mean(0, dtype=float), each.var(0, dtype=float)) for each in tables]
        means, variances = np.array(moments).swapaxes(0, 1)
        spread = np.sqrt(variances.mean(0) + means.var(0))
        self.mean = means.mean(0).astype(np.float32)
        varies = spread > 1e-7 * np.abs(self.mean)
        self.spread = np.where(varies, spread, 1).astype(np.float32)

    def apply(self, values: Array) -> Array:
        return np.asarray((values - self.mean) / self.spread)

    def undo(self, values: Array) -> Array:
        return np.asarray(values * self.spread + self.mean)


def point_features(sample: Sample) -> Array:
    """Coordinates, inputs and conditioning. Queries follow as flagged points with no inputs."""
    places, inputs = sample.coordinates, sample.inputs
    if sample.queries is not None:
        places = np.concatenate([places, sample.queries])
        inputs = np.pad(inputs, ((0, len(sample.queries)), (0, 1)))
        inputs[len(sample.coordinates) :, -1] = 1
    conditioning = np.broadcast_to(sample.conditioning, (len(places), len(sample.conditioning)))
    return np.concatenate([places, inputs, conditioning], axis=1)


class TrainingSet:
    """The training split as the trainer's `Examples`. All statistics come from it alone."""

    def __init__(self, split: Split, seed: int = 0) -> None:
        self.split, self.seed = split, seed
        chosen = np.random.default_rng(0).permutation(len(split))[:_SAMPLES_FOR_STATISTICS].tolist()
        self.features = Scaling(point_features(split[index]) for index in chosen)
        self.targets = Scaling(np.asarray(split[index].target) for index in chosen)

    @property
    def shapes(self) -> Sequence[Hashable]:
        return self.split.shapes

    def batch(
        self, indices: Sequence[int], epoch: int, device: torch.device
    ) -> tuple[Batch, Tensor]:
        split = self.split.at_epoch(epoch, self.seed)
        samples = [split[index] for index in indices]
        batch = self.encode(samples, device)
        targets = self.targets.apply(np.array([sample.target for sample in samples]))
        return batch, torch.as_tensor(targets, device=device) * batch.channel_mask

    def encode(self, samples: Sequence[Sample], device: torch.device) -> Batch:
        first = samples[0]
        scaled = self.features.apply(np.stack([point_features(sample) for sample in samples]))
        features = torch.as_tensor(scaled, device=device)
        mask = np.stack([sample.channel_mask for sample in samples])[:, None]
        return Batch(
            Points(features, features[..., : first.coordinates.shape[1]], first.grid_shape),
            len(first.output_points),
            torch.as_tensor(mask, device=device),
        )

    @torch.no_grad()
    def predict(self, model: nn.Module, device: torch.device, samples: list[Sample]) -> Array:
        values = model(self.encode(samples, device)).cpu().numpy()
        with np.errstate(over="ignore"):  # The scorer reports a prediction that has blown up.
            return self.targets.undo(values)
