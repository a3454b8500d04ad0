"""Periodic grids in Fourier space, and random fields on them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike
from scipy import fft

from pdecore.solvers.data.sample import Array


class PeriodicGrid:
    """Transforms act on an array's last axes, so any batch and channel axes may come first."""

    def __init__(
        self, shape: Sequence[int], lengths: Sequence[float], dtype: DTypeLike = np.float32
    ) -> None:
        self.shape, self.lengths, self.dtype = tuple(shape), tuple(lengths), np.dtype(dtype)
        self.axes = tuple(range(-len(shape), 0))
        numbers = [fft.fftfreq(n) * n for n in shape[:-1]] + [np.arange(shape[-1] // 2 + 1.0)]
        # Both have one leading entry for each direction.
        self.modes: Array = np.rint(np.stack(np.meshgrid(*numbers, indexing="ij")))
        self.wavenumbers: Array = np.stack(
            [2 * np.pi / length * m for m, length in zip(self.modes, lengths, strict=True)]
        )
        self.laplacian: Array = -(self.wavenumbers**2).sum(axis=0)

    def forward(self, field: Array) -> Array:
        return np.asarray(fft.rfftn(field, axes=self.axes))

    def inverse(self, spectrum: Array) -> Array:
        return np.asarray(fft.irfftn(spectrum, self.shape, axes=self.axes))

    def factor(self, values: Array) -> Array:
        """A multiplier of spectra, in their own type, so that no product has to convert."""
        return values.astype(np.result_type(self.dtype, np.complex64))

    def dealiasing(self, fraction: float) -> Array:
        """The modes that lie at least one below `fraction` of the highest, as in Exponax."""
        kept = [
            abs(m) <= fraction * (n // 2) - 1 for m, n in zip(self.modes, self.shape, strict=True)
        ]
        return np.asarray(np.all(kept, axis=0))

    def low_pass_noise(self, rng: np.random.Generator, channels: int = 1) -> Array:
        """White noise in modes 1 to 5 of each axis, with a peak of 1 in each channel."""
        return self._noise(rng, channels, abs(self.modes).max(axis=0) <= 5)

    def gaussian_field(self, rng: np.random.Generator) -> Array:
        """A field of peak 1 whose power falls as (k² + 49)^−2.5."""
        amplitude = (49 - self.laplacian) ** -1.25 * self.dealiasing(2 / 3)
        return np.asarray(self._noise(rng, 1, amplitude)[0])

    def _noise(self, rng: np.random.Generator, channels: int, amplitude: Array) -> Array:
        white = self.forward(rng.standard_normal((channels, *self.shape)))
        field = self.inverse(white * amplitude * (self.laplacian != 0))
        return np.asarray(field / abs(field).max(axis=self.axes, keepdims=True), self.dtype)


def subsample(field: Array, shape: Sequence[int]) -> Array:
    """Every n-th point of the last axes, which `shape` must divide."""
    steps = [have // want for have, want in zip(field.shape[-len(shape) :], shape, strict=True)]
    leading = [1] * (field.ndim - len(shape))
    return field[tuple(slice(None, None, step) for step in leading + steps)]


def truncate(field: Array, shape: Sequence[int]) -> Array:
    """The modes of a 2-D field that a grid of `shape` resolves, on that grid."""
    spectrum = fft.rfft2(field, norm="forward")
    rows, columns = ((n - 1) // 2 for n in shape)
    kept = np.zeros((shape[0], shape[1] // 2 + 1), spectrum.dtype)
    modes = np.arange(-rows, rows + 1)
    kept[modes, : columns + 1] = spectrum[modes, : columns + 1]
    return np.asarray(fft.irfft2(kept, tuple(shape), norm="forward"))
