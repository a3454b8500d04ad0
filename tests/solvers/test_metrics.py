"""Each metric, on a case that can be worked out on paper."""

import numpy as np
import pytest

pytest.importorskip("h5py")

from pdecore.solvers.data.info import DatasetInfo, EulerianGrid
from pdecore.solvers.data.sample import Sample
from pdecore.solvers.data.writing import grid_coordinates
from pdecore.solvers.metrics.particles import quintic_kernel, to_cells, transport_cost
from pdecore.solvers.metrics.registry import METRICS

pytestmark = pytest.mark.slow

SHAPE = (8, 16)
POINTS = grid_coordinates(SHAPE, (np.pi, 4 * np.pi))
X, Y = POINTS.T[:, :, None]
CELLS = EulerianGrid(lower=(0, 0), upper=(2, 1), cells=(2, 1), smoothing_length=0.1)
PARTICLES = np.array([[0.5, 0.5], [0.6, 0.5]])


def measure(name, prediction, target, points=POINTS, weights=None, **info):
    channels, grid = target.shape[1], SHAPE if points is POINTS else None
    sizes = {"dimensions": 2, "input_channels": channels, "output_channels": channels}
    info = DatasetInfo(name="case", is_grid=bool(grid), metrics=("rmse", name), **sizes, **info)
    mask = np.ones(channels, bool)
    sample = Sample(points, target, np.zeros(0), None, target, mask, grid, "", None, weights)
    return METRICS[name].finish(*METRICS[name].tally(prediction, sample, info))


def test_frmse_is_not_normalised_and_ignores_a_shift():
    wave = np.sin(2 * X)
    assert measure("rmse", 0 * wave, wave) == pytest.approx(0.5**0.5)
    assert measure("frmse", 0 * wave, wave) == pytest.approx((128 / 2) ** 0.5)
    assert measure("frmse", np.cos(2 * X), wave) == pytest.approx(0, abs=1e-12)


def test_kinetic_energy_recovers_velocity_from_vorticity_on_any_rectangle():
    # ψ = sin(2x) sin(y/2) has a mean energy of |k|²/8.
    vorticity = 4.25 * np.sin(2 * X) * np.sin(Y / 2)
    error = measure("kinetic_energy", 0 * X, vorticity, vorticity_channel=0)
    assert error == pytest.approx(4.25 / 8)


def test_energies_take_their_own_channels():
    target = np.tile([3.0, 4, 1, 2], (128, 1))
    channels = {"velocity_channels": (0, 1), "magnetic_channels": (2, 3)}
    assert measure("kinetic_energy", 0 * target, target, **channels) == 12.5
    assert measure("magnetic_energy", 0 * target, target, **channels) == 2.5


def test_mass_sums_each_channel_without_cell_area():
    error = np.hstack([np.sin(2 * X), 1 + 0 * X])
    assert measure("mass", error, 0 * error) == pytest.approx(128 / 2**0.5)


def test_boundary_counts_a_corner_once_and_the_inside_never():
    error = np.zeros(SHAPE)
    error[0, 0], error[1:-1, 1:-1] = 1, 9
    assert measure("boundary", error.reshape(-1, 1), 0 * X) == pytest.approx(44**-0.5)


def test_lag_ke_has_no_half_and_takes_positions_too():
    moves = np.array([[3.0, 4], [0, 1]])
    assert measure("lag_ke", moves, 0 * moves, PARTICLES) == 26
    moved = measure("lag_ke", PARTICLES + moves, PARTICLES, PARTICLES, particle_target="position")
    assert moved == pytest.approx(26)


def test_eulerian_metrics_weigh_particles_by_the_quintic_kernel():
    assert quintic_kernel(np.arange(5.0)).tolist() == [66, 26, 1, 0, 0]
    moves = np.array([[92.0, 0], [0, 92]])
    np.testing.assert_allclose(to_cells(PARTICLES, moves, CELLS), [[[66, 26]], [[0, 0]]])
    case, size = (moves, 0 * moves, PARTICLES), np.hypot(66, 26) / 2
    assert measure("eu_armse", *case, eulerian_grid=CELLS) == pytest.approx(size)
    assert measure("eu_afrmse", *case, eulerian_grid=CELLS) == pytest.approx(size * 2**0.5)


@pytest.mark.parametrize("spread", [1, 100])
@pytest.mark.parametrize("shift", [0, 0.1, 50])
def test_sinkhorn_of_a_translation_is_its_square(spread, shift):
    pytest.importorskip("ot")
    points = spread * np.array([[0.0, 0], [0.3, 0], [0, 0.2], [0.3, 0.3]])
    error = measure("sinkhorn", 0 * points + [shift, 0], 0 * points, points)
    assert error == pytest.approx(shift**2, rel=1e-3, abs=1e-9)


def test_the_transport_plan_is_regularised_by_a_tenth():
    pytest.importorskip("ot")
    pair = np.array([[0.0], [0.5]])
    assert transport_cost(pair, pair) == pytest.approx(0.25 / (1 + np.exp(2.5)))


def test_the_coefficient_is_a_weighted_sum():
    pressure, weights = np.array([[2.0], [5]]), np.array([[1.0], [-1]])
    assert measure("coefficient", pressure, 0 * pressure, PARTICLES, weights) == 3
