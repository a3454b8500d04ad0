"""uₜ = Δu + 3u − (u³ − 3Cu) + σξ on the periodic unit square, by explicit finite differences."""

from collections.abc import Iterator

import numpy as np

from pdecore.solvers.data.sample import Array


def laplacian(u: Array) -> Array:
    neighbours = sum(np.roll(u, shift, axis) for shift in (1, -1) for axis in (-2, -1))
    return np.asarray((neighbours - 4 * u) * u.shape[-1] ** 2)


class Phi4:
    """The noise spans the first `modes` of 1, cos 2πx, sin 2πx, cos 4πx, … along each axis."""

    def __init__(self, points: int, modes: int, step: float, sigma: float = 0.1) -> None:
        self._step, self._sigma, self._modes = step, sigma, modes
        numbers = (np.arange(modes) + 1) // 2
        angles = 2 * np.pi * np.outer(np.arange(points) / points, numbers)
        self._basis = np.sqrt(2) * np.where(np.arange(modes) % 2, np.cos(angles), np.sin(angles))
        self._basis[:, 0] = 1
        # Each basis function is an eigenvector of the five-point Laplacian.
        rates = (2 * points * np.sin(np.pi * numbers / points)) ** 2
        self._damping = 1 - step * np.add.outer(rates, rates)

    def increments(self, rng: np.random.Generator, count: int) -> Array:
        """The Wiener process's increments over `count` steps, on the grid."""
        weights = rng.normal(0, np.sqrt(self._step), (count, self._modes, self._modes))
        return np.asarray(self._basis @ weights @ self._basis.T)

    def counterterms(self) -> Iterator[Array]:
        """C at each step: the exact variance of this scheme's X, for Xₜ = ΔX + σξ from X = 0."""
        variances, squares = np.zeros_like(self._damping), self._basis**2
        while True:
            yield squares @ variances @ squares.T
            variances = self._damping**2 * variances + self._sigma**2 * self._step

    def solve(self, initial: Array, increments: Array) -> Array:
        history = [initial]
        for increment, counterterm in zip(increments, self.counterterms(), strict=False):
            u = history[-1]
            drift = laplacian(u) + (3 + 3 * counterterm - u * u) * u
            history.append(u + self._step * drift + self._sigma * increment)
        return np.stack(history)
