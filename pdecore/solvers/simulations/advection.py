"""uₜ + ∇·(au) = 0 on the unit square's cell centres, where a is a stream function's curl."""

import math
from collections.abc import Callable

import numpy as np

from pdecore.solvers.data.sample import Array
from pdecore.solvers.simulations.spectral import PeriodicGrid

# From a time to the values on the left, right, bottom and top edge.
Edges = Callable[[float], Array]
_SUBSTEP_COURANT = 0.5


def face_velocities(stream: Array) -> tuple[Array, Array]:
    """From a periodic stream function on cell corners. Each cell's fluxes sum to zero."""
    corners = np.pad(stream, (0, 1), mode="wrap") * len(stream)
    return np.diff(corners, axis=1), -np.diff(corners, axis=0)


def upwind(
    initial: Array, stream: Array, edges: Edges, frames: int, spacing: float, *, neumann: bool
) -> Array:
    """Finite volumes. An edge's value is u itself, or with `neumann` its outward derivative."""
    n = len(initial)
    ax, ay = face_velocities(stream)
    substeps = max(1, math.ceil(spacing * n * (abs(ax).max() + abs(ay).max()) / _SUBSTEP_COURANT))
    step = spacing / substeps
    u, history = initial, [initial]
    for count in range((frames - 1) * substeps):
        left, right, bottom, top = edges(count * step) / (n if neumann else 1)
        ghosts = np.pad(u, 1, mode="edge" if neumann else "constant")
        ghosts[0] += left
        ghosts[-1] += right
        ghosts[:, 0] += bottom
        ghosts[:, -1] += top
        flux_x = ax * np.where(ax > 0, ghosts[:-1, 1:-1], ghosts[1:, 1:-1])
        flux_y = ay * np.where(ay > 0, ghosts[1:-1, :-1], ghosts[1:-1, 1:])
        u = u - step * n * (np.diff(flux_x, axis=0) + np.diff(flux_y, axis=1))
        if (count + 1) % substeps == 0:
            history.append(u)
    return np.stack(history)


def periodic(initial: Array, stream: Array, frames: int, spacing: float) -> Array:
    """Pseudo-spectral derivatives and classical Runge–Kutta steps."""
    n = len(initial)
    grid = PeriodicGrid((n, n), (1, 1), np.float64)
    kx, ky = grid.wavenumbers
    at_centres = grid.forward(stream) * np.exp(0.5j * (kx + ky) / n)
    velocity = grid.inverse(np.stack([1j * ky, -1j * kx]) * at_centres)
    divergence = -1j * grid.wavenumbers * grid.dealiasing(2 / 3)
    substeps = max(1, math.ceil(spacing * n * abs(velocity).sum(axis=0).max() / _SUBSTEP_COURANT))
    step = spacing / substeps

    def rate(spectrum: Array) -> Array:
        return np.asarray(
            (divergence * grid.forward(velocity * grid.inverse(spectrum))).sum(axis=0)
        )

    spectrum, history = grid.forward(initial), [initial]
    for _ in range(frames - 1):
        for _ in range(substeps):
            k1 = rate(spectrum)
            k2 = rate(spectrum + step / 2 * k1)
            k3 = rate(spectrum + step / 2 * k2)
            k4 = rate(spectrum + step * k3)
            spectrum = spectrum + step / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        history.append(grid.inverse(spectrum))
    return np.stack(history)
