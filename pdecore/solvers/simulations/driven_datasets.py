"""MixedBC and Stochastic: equations that are driven by their edges or by noise."""

from collections.abc import Iterator

import numpy as np

from pdecore.solvers.data.writing import Trajectory, frame_pairs, grid_coordinates
from pdecore.solvers.simulations import advection
from pdecore.solvers.simulations.phi4 import Phi4
from pdecore.solvers.simulations.runs import Simulation, as_points, grid_info, plan
from pdecore.solvers.simulations.spectral import PeriodicGrid

BOUNDARIES = ("dirichlet", "neumann", "periodic")
_SPACING = 0.1
_NOISE_SLICES = 20


def mixed_bc(scale: str, seed: int) -> Simulation:
    n, counts, frames, stride = (
        (128, (20, 5, 5), 100, 1) if scale == "paper" else (16, (16, 3, 3), 22, 4)
    )
    grid = PeriodicGrid((n, n), (1, 1), np.float64)
    centres = grid_coordinates(grid.shape, grid.lengths) + 0.5 / n
    pairs = frame_pairs(frames, 1, stride)

    def trajectories() -> Iterator[Trajectory]:
        stream = grid.gaussian_field(plan("MixedBC", seed, (1, 0, 0), "velocity")[0].rng)
        fastest = max(abs(each).max() for each in advection.face_velocities(stream))
        stream *= 0.45 / (fastest * _SPACING * n)
        for number, kind in enumerate(BOUNDARIES):
            for run in plan("MixedBC", seed, counts, kind):
                initial = grid.gaussian_field(run.rng)
                conditioning = np.zeros((len(pairs), 7))
                conditioning[:, number] = 1
                if kind == "periodic":
                    history = advection.periodic(initial, stream, frames, _SPACING)
                else:
                    edges = _random_edges(run.rng)
                    history = advection.upwind(
                        initial, stream, edges, frames, _SPACING, neumann=kind == "neumann"
                    )
                    conditioning[:, 3:] = [edges(_SPACING * start) for start in pairs[:, 0]]
                yield run.trajectory(
                    history[:, None], (1, 1), pairs, coordinates=centres, conditioning=conditioning
                )

    description = (
        "A scalar that one steady flow carries over the unit square. The conditioning is the kind "
        "of boundary (one-hot: Dirichlet, Neumann, periodic), then the left, right, bottom and top "
        "edge's value. Predict the field 0.1 time units on."
    )
    info = grid_info(
        "MixedBC", description, "mass", "boundary", conditioning_size=7, subsets=BOUNDARIES
    )
    return info, trajectories()


def _random_edges(rng: np.random.Generator) -> advection.Edges:
    amplitudes, phases = rng.normal(0, 0.5, (4, 3)), rng.uniform(0, 2 * np.pi, (4, 3))
    rates = 2 * np.pi * np.arange(1, 4) / 10
    return lambda time: (amplitudes * np.sin(rates * time + phases)).sum(axis=1).clip(-1, 1)


def stochastic(scale: str, seed: int) -> Simulation:
    paper = scale == "paper"
    n, modes, step = (128, 32, 1e-5) if paper else (16, 8, 1e-4)
    counts, frames, stride = ((40, 5, 5), 250, 1) if paper else ((48, 8, 8), 121, _NOISE_SLICES)

    def trajectories() -> Iterator[Trajectory]:
        grid, solver = PeriodicGrid((n, n), (1, 1), np.float64), Phi4(n, modes, step)
        angle = 2 * np.pi * grid_coordinates(grid.shape, grid.lengths).sum(axis=1).reshape(n, n)
        pairs = frame_pairs(frames, _NOISE_SLICES, stride)
        for run in plan("Stochastic", seed, counts):
            initial = np.sin(angle) + np.cos(angle) + 0.1 * grid.low_pass_noise(run.rng)[0]
            noise = solver.increments(run.rng, frames)
            history = solver.solve(initial, noise[:-1])
            yield run.trajectory(history[:, None], (1, 1), pairs, forcing=as_points(noise[:, None]))

    description = (
        "The renormalised Φ⁴ equation on the periodic unit square, with additive noise. The inputs "
        f"are the field and the noise's next {_NOISE_SLICES} increments, each over {step:g} time "
        "units. Predict the field after them."
    )
    return grid_info("Stochastic", description, input_channels=1 + _NOISE_SLICES), trajectories()
