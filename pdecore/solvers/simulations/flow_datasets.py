"""MixedParam, Partial, IrregularTime and MixedRes: forced Navier–Stokes flows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdecore.solvers.data.info import DatasetInfo
from pdecore.solvers.data.sample import Array
from pdecore.solvers.data.writing import Trajectory, frame_pairs
from pdecore.solvers.simulations.navier_stokes import forced_flow
from pdecore.solvers.simulations.runs import Run, Simulation, grid_info, plan
from pdecore.solvers.simulations.spectral import PeriodicGrid, subsample, truncate

_SQUARE = (2 * np.pi, 2 * np.pi)


@dataclass(frozen=True)
class FlowScale:
    solved: int
    stored: int
    coarsen: Callable[[Array, Sequence[int]], Array]
    courant: float
    spin_up: float
    spacing: float
    counts: tuple[int, int, int]


SCALES = {
    "paper": FlowScale(
        256, 128, subsample, courant=0.1, spin_up=100, spacing=0.1, counts=(40, 5, 5)
    ),
    # Single points of a turbulent field this far apart are close to noise, hence `truncate`.
    # At the paper's spacing the input would say next to nothing about the target.
    "small": FlowScale(48, 16, truncate, courant=0.2, spin_up=10, spacing=0.04, counts=(12, 4, 4)),
}


def mixed_param(scale: str, seed: int) -> Simulation:
    size, paper = SCALES[scale], scale == "paper"
    training: Array
    if paper:
        training = np.repeat(np.arange(100, 5001, 100), 20)
        validation = test = np.repeat(np.arange(100, 5001, 25), 20)
    else:
        training = np.linspace(100, 5000, size.counts[0]).round(-2)
        validation, test = np.array([[325, 1525, 2725, 3925], [925, 2125, 3325, 4525]])
    numbers = {"train": training, "validation": validation, "test": test}

    def trajectories() -> Iterator[Trajectory]:
        for run in plan("MixedParam", seed, [len(each) for each in numbers.values()]):
            reynolds = float(numbers[run.split][run.index])
            times = size.spacing * np.arange(21 if paper else _small_frames(run, 5, 5))
            pairs = frame_pairs(len(times), 5, 4 if paper else 5)
            conditioning = np.full((len(pairs), 1), (reynolds - 100) / 4900)
            frames = _flow(run, size, reynolds, times)
            yield run.trajectory(frames, _SQUARE, pairs, conditioning=conditioning)

    task = f"Predict it {5 * size.spacing:g} time units on. The conditioning is (Re − 100)/4900."
    return _info("MixedParam", task, conditioning_size=1), trajectories()


def partial(scale: str, seed: int) -> Simulation:
    size, paper = SCALES[scale], scale == "paper"

    def trajectories() -> Iterator[Trajectory]:
        for run in plan("Partial", seed, size.counts):
            times = size.spacing * np.arange(201 if paper else _small_frames(run, 1, 5))
            pairs = frame_pairs(len(times), 1, 3 if paper else 5)
            yield run.trajectory(_flow(run, size, 1000, times), _SQUARE, pairs)

    task = (
        "Re is 1000. Half of the points are zeroed, and the second input channel is 1 on the rest. "
        f"Predict the whole field {size.spacing:g} time units on."
    )
    return _info("Partial", task, input_channels=2, hidden_fraction=0.5), trajectories()


def irregular_time(scale: str, seed: int) -> Simulation:
    size = SCALES[scale]
    low, high = size.spacing / 2, size.spacing * 5

    def trajectories() -> Iterator[Trajectory]:
        for run in plan("IrregularTime", seed, size.counts):
            if scale == "paper":
                times = np.cumsum([0, *run.rng.uniform(low, high, 400)])
                times = times[times <= 20]
            else:
                times = np.cumsum([0, *run.rng.uniform(low, high, _small_frames(run, 1, 1) - 1)])
            frames, gaps = _flow(run, size, 1000, times), np.diff(times)[:, None]
            yield run.trajectory(frames, _SQUARE, frame_pairs(len(times)), conditioning=gaps)

    task = f"Re is 1000. Predict it after the time in the conditioning, from {low:g} to {high:g}."
    return _info("IrregularTime", task, conditioning_size=1), trajectories()


def mixed_res(scale: str, seed: int) -> Simulation:
    size, paper = SCALES[scale], scale == "paper"
    sides, points = ([1, 2, 3, 4], [32, 64, 128, 256, 512]) if paper else ([1, 2], [12, 16, 24])

    def trajectories() -> Iterator[Trajectory]:
        for run in plan("MixedRes", seed, size.counts):
            multiples, stored = run.rng.choice(sides, 2), run.rng.choice(points, 2).tolist()
            lengths = (np.pi * multiples).tolist()
            solved = [1024, 1024] if paper else (size.solved // 2 * multiples).tolist()
            times = size.spacing * np.arange(201 if paper else _small_frames(run, 3, 5))
            frames = _flow(run, size, 500, times, PeriodicGrid(solved, lengths), stored)
            yield run.trajectory(frames, lengths, frame_pairs(len(times), 3, 1 if paper else 5))

    task = f"Re is 500. Sides and resolutions vary. Predict it {3 * size.spacing:g} time units on."
    return _info("MixedRes", task), trajectories()


def _small_frames(run: Run, gap: int, stride: int) -> int:
    pairs = 24 if run.split == "train" else 12
    return (pairs - 1) * stride + gap + 1


def _flow(
    run: Run,
    size: FlowScale,
    reynolds: float,
    times: Array,
    grid: PeriodicGrid | None = None,
    stored: Sequence[int] | None = None,
) -> Array:
    grid = grid or PeriodicGrid((size.solved, size.solved), _SQUARE)
    initial = grid.gaussian_field(run.rng)
    fields = forced_flow(
        grid, initial / initial.std(), reynolds, size.spin_up + times, courant=size.courant
    )
    # The copy lets go of the fine field that a subsample is a view of.
    shape = stored or (size.stored, size.stored)
    return np.stack([size.coarsen(field, shape).copy() for field in fields])[:, None]


def _info(name: str, task: str, **fields: Any) -> DatasetInfo:
    description = f"The vorticity of a periodic 2-D flow that is forced by −4cos(4y). {task}"
    return grid_info(name, description, "kinetic_energy", vorticity_channel=0, **fields)
