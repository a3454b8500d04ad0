"""ωₜ + u·∇ω = Δω/Re − 4cos(4y), with Crank–Nicolson for viscosity and Heun for the rest."""

from collections.abc import Iterable, Iterator

import numpy as np

from pdecore.errors import PdecoreError
from pdecore.solvers.data.sample import Array
from pdecore.solvers.simulations.equations import VorticityTransport
from pdecore.solvers.simulations.spectral import PeriodicGrid


def forced_flow(
    grid: PeriodicGrid,
    vorticity: Array,
    reynolds: float,
    times: Iterable[float],
    *,
    courant: float,
    forcing: float = 4.0,
) -> Iterator[Array]:
    """The vorticity at each of `times`, which rise from 0."""
    transport = VorticityTransport(grid)
    dx, dy = (length / n for length, n in zip(grid.lengths, grid.shape, strict=True))
    y = np.broadcast_to(np.arange(grid.shape[1]) * dy, grid.shape)
    force = grid.factor(grid.forward(-forcing * np.cos(4 * y)))
    half_viscous = (grid.laplacian / (2 * reynolds)).astype(grid.dtype)
    diffusive_rate = 1 / (reynolds * min(dx, dy) ** 2)
    spectrum = grid.forward(vorticity.astype(grid.dtype))[None, None]
    now = 0.0
    for time in times:
        while now < time:
            velocity = transport.velocity(spectrum)
            u, v = abs(velocity[0]).max(axis=(1, 2)).tolist()
            if not np.isfinite(u + v):
                raise PdecoreError(f"the flow at Re={reynolds:g} diverged at time {now:.3g}")
            # The floor on the speed bounds the step while the flow is still near rest.
            rate = max(u / dx, v / dy, 1 / min(dx, dy), diffusive_rate)
            step = min(courant / rate, float(time) - now)
            implicit = 1 / (1 - step * half_viscous)
            start = transport.tendency(velocity)
            guess = (spectrum * (1 + step * half_viscous) + step * (start + force)) * implicit
            spectrum = guess + (transport(guess) - start) * (step / 2 * implicit)
            now += step
        yield grid.inverse(spectrum)[0, 0]
