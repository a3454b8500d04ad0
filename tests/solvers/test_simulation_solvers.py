"""Each solver against an analytic solution, an invariant, its order, or Exponax."""

from itertools import islice

import numpy as np
import pytest

pytest.importorskip("h5py")

from benchmarks.solver_data import EQUATIONS, exponax_rollout, initial_states, own_rollout
from pdecore.solvers.data.writing import grid_coordinates
from pdecore.solvers.simulations import advection, equations
from pdecore.solvers.simulations.etdrk import Stepper
from pdecore.solvers.simulations.navier_stokes import forced_flow
from pdecore.solvers.simulations.phi4 import Phi4, laplacian
from pdecore.solvers.simulations.spectral import PeriodicGrid, truncate

pytestmark = pytest.mark.slow

UNIT = PeriodicGrid((32, 32), (1, 1), np.float64)
TORUS = PeriodicGrid((32, 32), (2 * np.pi, 2 * np.pi), np.float64)
X, Y = grid_coordinates(TORUS.shape, TORUS.lengths).T.reshape(2, 32, 32)


def rng(seed=0):
    return np.random.default_rng(seed)


def order(coarse, middle, fine):
    return np.log2(np.linalg.norm(coarse - middle) / np.linalg.norm(middle - fine))


def advance(equation, initial, time, steps):
    return next(Stepper(equation, time / steps).trajectories(initial[None], 2, steps))[-1]


def grid_for(name, dtype):
    if name == "kuramoto_sivashinsky":
        return PeriodicGrid([128], [60], dtype)
    return PeriodicGrid((32, 32), (1, 1), dtype)


@pytest.mark.parametrize("name", EQUATIONS)
def test_etdrk_agrees_with_exponax(name):
    pytest.importorskip("exponax")
    grid = grid_for(name, np.float32)
    initial = initial_states(name, grid, 2)
    ours, theirs = (np.array(f(name, grid, 6)(initial)) for f in (own_rollout, exponax_rollout))
    assert abs(ours[:, -1] - initial).max() > 0.05
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


@pytest.mark.parametrize("name", sorted(set(EQUATIONS) - {"advection"}))
def test_etdrk_is_of_second_order(name):
    build, step, _ = EQUATIONS[name]
    grid = grid_for(name, np.float64)
    initial = initial_states(name, grid, 1)[0]
    results = [advance(build(grid), initial, 4 * step, steps) for steps in (16, 32, 64)]
    assert order(*results) == pytest.approx(2, abs=0.15)


def test_advection_diffusion_moves_and_damps_a_wave_exactly():
    result = advance(equations.advection_diffusion(UNIT), np.sin(X + 2 * Y)[None], 0.3, 30)
    exact = np.sin(X + 2 * Y - 2 * np.pi * 2.4 * 0.3) * np.exp(-0.001 * 20 * np.pi**2 * 0.3)
    np.testing.assert_allclose(result[0], exact, atol=1e-12)


def test_uniform_allen_cahn_follows_its_closed_form():
    result = advance(equations.allen_cahn(UNIT), np.full((1, 32, 32), 0.1), 2, 200)
    np.testing.assert_allclose(result, (1 + 99 * np.exp(-4)) ** -0.5, rtol=1e-4)


def test_long_runs_stay_bounded():
    line = PeriodicGrid([256], [60])
    (chaos,) = own_rollout("kuramoto_sivashinsky", line, 5001)(line.low_pass_noise(rng())[None])
    assert abs(chaos.mean(axis=-1)).max() < 1e-3
    assert 1 < chaos.std() < 10
    square = PeriodicGrid((24, 24), (1, 1))
    (phases,) = own_rollout("allen_cahn", square, 1500)(square.low_pass_noise(rng())[None])
    assert abs(phases).max() < 1.5


def test_vorticity_transport_has_the_right_sign():
    # ψ = sin x + sin 2y gives −u·∇ω = 6 cos x cos 2y.
    spectrum = TORUS.forward(np.sin(X) + 4 * np.sin(2 * Y))[None, None]
    tendency = TORUS.inverse(equations.VorticityTransport(TORUS)(spectrum))
    np.testing.assert_allclose(tendency[0, 0], 6 * np.cos(X) * np.cos(2 * Y), atol=1e-11)


def test_a_flow_from_rest_follows_the_laminar_solution():
    (result,) = forced_flow(TORUS, 0 * X, 100, [1.0], courant=0.1)
    np.testing.assert_allclose(result, -25 * (1 - np.exp(-0.16)) * np.cos(4 * Y), atol=1e-5)


def test_the_flow_is_of_second_order():
    initial = 5 * TORUS.gaussian_field(rng())
    results = [next(forced_flow(TORUS, initial, 500, [1.0], courant=c)) for c in (0.1, 0.05, 0.025)]
    assert order(*results) == pytest.approx(2, abs=0.15)


def test_truncation_keeps_just_the_resolved_modes():
    low = np.sin(3 * X - 2 * Y)
    np.testing.assert_allclose(truncate(low + np.cos(9 * X), (16, 8)), low[::2, ::4], atol=1e-12)


@pytest.mark.parametrize(("neumann", "edge"), [(False, 0.7), (True, 0.0)])
def test_upwind_keeps_a_uniform_field(neumann, edge):
    stream, edges = 0.05 * UNIT.gaussian_field(rng()), lambda time: np.full(4, edge)
    history = advection.upwind(0 * X + 0.7, stream, edges, 5, 0.1, neumann=neumann)
    np.testing.assert_allclose(history, 0.7)


@pytest.mark.parametrize("neumann", [False, True])
@pytest.mark.parametrize("side", range(4))
def test_each_edge_feeds_its_own_inflow(side, neumann):
    stream = 0.01 * np.sin(Y if side < 2 else X)
    result = advection.upwind(0 * X, stream, lambda t: np.eye(4)[side], 2, 0.1, neumann=neumann)[1]
    # The stream function's range of 0.02 is the flux that enters through an edge.
    assert result.mean() == pytest.approx(0.02 * 0.1 / (32 if neumann else 1))
    assert [result[0], result[-1], result[:, 0], result[:, -1]][side].sum() == pytest.approx(
        result.sum()
    )


def test_periodic_advection_follows_a_shear_flow():
    x, y = X + np.pi / 32, Y + np.pi / 32
    result = advection.periodic(np.sin(x), 0.02 * np.sin(Y), 11, 0.1)[-1]
    np.testing.assert_allclose(result, np.sin(x - 0.02 * (2 * np.pi) ** 2 * np.cos(y)), atol=1e-5)


def test_phi4_without_noise_follows_the_closed_forms():
    solver, still = Phi4(32, 4, 1e-4, sigma=0), np.zeros((200, 32, 32))
    uniform = solver.solve(0 * X + 1, still)[-1]
    np.testing.assert_allclose(uniform, (3 / (1 + 2 * np.exp(-6 * 0.02))) ** 0.5, rtol=1e-5)
    wave = solver.solve(1e-4 * np.sin(X), still)[-1] / 1e-4
    np.testing.assert_allclose(wave, np.exp((3 - 4 * np.pi**2) * 0.02) * np.sin(X), atol=2e-3)


def test_the_counterterm_is_the_variance_of_the_linear_equation():
    solver, random, paths = Phi4(8, 4, 1e-3), rng(), np.zeros((4000, 8, 8))
    for _ in range(20):
        paths += 1e-3 * laplacian(paths) + 0.1 * solver.increments(random, len(paths))
    np.testing.assert_allclose(
        paths.var(axis=0), next(islice(solver.counterterms(), 20, None)), rtol=0.08
    )
