"""Quantities of fields on grids. A field's last axis holds its channels."""

from collections.abc import Sequence

import numpy as np

from pdecore.solvers.data.sample import Array


def spectrum(field: Array) -> Array:
    """Magnitudes of the full spatial FFT, not normalised."""
    return np.abs(np.fft.fftn(field, axes=range(field.ndim - 1)))


def energy(components: Array) -> Array:
    return np.asarray((components**2).sum(axis=-1) / 2)


def velocity_from_vorticity(vorticity: Array, spacing: Sequence[float]) -> Array:
    """(∂ψ/∂y, −∂ψ/∂x) with −Δψ = ω, on a periodic grid whose axes are x and y."""
    kx = 2 * np.pi * np.fft.fftfreq(vorticity.shape[0], spacing[0])[:, None]
    ky = 2 * np.pi * np.fft.fftfreq(vorticity.shape[1], spacing[1])[None, :]
    squared = kx**2 + ky**2
    squared[0, 0] = 1
    stream = np.fft.fft2(vorticity) / squared
    return np.stack([np.fft.ifft2(1j * k * stream).real for k in (ky, -kx)], axis=-1)


def rim(field: Array) -> Array:
    """The outermost points, each once."""
    outer = np.ones(field.shape[:-1], bool)
    outer[(slice(1, -1),) * outer.ndim] = False
    return np.asarray(field[outer])
