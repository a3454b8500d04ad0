"""Whether a formula can serve as a test function on a given grid.

Every tolerance is relative to the function's largest value, so its scale does not matter.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdecore.numerics.arrays import Array
from pdecore.protocol.formula.errors import FormulaError
from pdecore.protocol.formula.special_points import singular_points
from pdecore.protocol.formula.value import Formula

LARGEST = 1e100  # Squares and their sums stay finite in a least-squares fit.
SMALLEST = 1e-100
END_TOLERANCE = 1e-6
JUMP_TOLERANCE = 1e-6
VALUE_TOLERANCE = 1e-3
KINK_TOLERANCE = 5e-2
SLOPE_TOLERANCE = 5e-2

_SLOPE_STEP = 1e-6
_NEAR = 1e-12
_OFFSETS = np.array([-1000 * _NEAR, -_NEAR, 0.0, _NEAR, 1000 * _NEAR])


class _Sampling(NamedTuple):
    """The grid, two close probes in each cell, and cubic interpolation from grid to probes."""

    grid: Array
    probes: Array  # (2, cells)
    stencils: NDArray[np.intp]  # (4, cells)
    weights: Array  # (2, 4, cells)


def check_test_function(
    formula: Formula, *, grid_points: int = 2001, vanishing: bool = True
) -> None:
    """Raise `FormulaError` unless `formula` is finite, continuous, resolved and not zero.

    It must also be zero at both ends, unless `vanishing` is false.
    """
    reason = _refusal(formula, grid_points, vanishing)
    if reason is not None:
        raise FormulaError(reason)


@lru_cache(maxsize=4096)
def _refusal(formula: Formula, grid_points: int, vanishing: bool) -> str | None:
    try:
        with np.errstate(all="ignore"):
            _check(formula, _sampling(grid_points), vanishing)
    except FormulaError as error:
        return str(error)
    return None


@lru_cache(maxsize=8)
def _sampling(grid_points: int) -> _Sampling:
    grid = np.linspace(0.0, 1.0, grid_points)
    cells = np.arange(grid_points - 1)
    # Golden-ratio offsets have no period, so no wave can hide at both nodes and probes.
    offsets = 0.25 + 0.5 * (cells * (np.sqrt(5) - 1) / 2 % 1)
    probes = grid[:-1] + offsets * grid[1] + np.array([[0.0], [_SLOPE_STEP]])
    first = np.clip(cells - 1, 0, grid_points - 4)
    t = probes / grid[1] - first
    weights = [np.prod([(t - k) / (j - k) for k in range(4) if k != j], axis=0) for j in range(4)]
    return _Sampling(grid, probes, first + np.arange(4)[:, None], np.stack(weights, axis=1))


def _check(formula: Formula, sampling: _Sampling, vanishing: bool) -> None:
    grid = sampling.grid
    values, probed = formula(grid), formula(sampling.probes)
    # The engines count 0/0 at an end as zero; the jump test holds the limit there to that.
    for end in (0, -1):
        if np.isnan(values[end]):
            values[end] = 0.0
    _require_finite(grid, values)
    _require_finite(sampling.probes, probed)
    size = max(np.abs(values).max(), np.abs(probed).max())
    if size > LARGEST:
        raise FormulaError(f"the function is too large: {size:.3g}, and the limit is {LARGEST:g}")

    special = np.array([0.0, 1.0, *formula.breakpoints(), *singular_points(formula.tree)])
    points = np.clip(special[:, None] + _OFFSETS, 0.0, 1.0)
    around = formula(points)
    around[((points == 0) | (points == 1)) & np.isnan(around)] = 0.0
    _require_bounded(points, around, size)
    size = max(size, np.abs(around).max())
    if size < SMALLEST:
        raise FormulaError("the function is identically zero on the grid")

    for end in (0, -1) if vanishing else ():
        if abs(values[end]) > END_TOLERANCE * size:
            raise FormulaError(
                f"the function is not zero at x={grid[end]:g}: it is {values[end]:.3g} there, "
                f"and its largest size is {size:.3g}"
            )
    values, probed, around = values / size, probed / size, around / size
    change = np.abs(around - around[:, 2:3])
    near, far = change[:, [1, 3]].max(axis=1), change[:, [0, 4]].max(axis=1)
    # A jump is as large close up as from a thousand times further away; a steep slope is not.
    jumps = (near > JUMP_TOLERANCE) & (near > 0.7 * far)
    if jumps.any():
        raise FormulaError(f"the function is discontinuous at x={special[np.argmax(jumps)]:.6g}")
    roots = _root_like_ends(near[:2], far[:2], values, grid[1])
    steep = far > JUMP_TOLERANCE + _OFFSETS[-1] / grid[1]
    steep[:2] &= ~roots
    if steep.any():
        raise _unresolved(grid, "it is too steep", special[np.argmax(steep)])
    hidden = np.abs(around[:, 2] - np.interp(special, grid, values)) > KINK_TOLERANCE
    if hidden.any():
        raise _unresolved(grid, "it has too narrow a peak", special[np.argmax(hidden)])
    _require_resolved(sampling, values, probed, special[2:], roots)


def _require_finite(points: Array, values: Array) -> None:
    finite = np.isfinite(values)
    if not finite.all():
        worst = np.argmin(finite)
        cause = "undefined" if np.isnan(values.flat[worst]) else "unbounded or too large"
        raise FormulaError(f"the function is not finite at x={points.flat[worst]:.6g}: {cause}")


def _require_bounded(points: Array, around: Array, size: float) -> None:
    _require_finite(points, around)
    near, far = np.abs(around[:, [1, 3]]), np.abs(around[:, [0, 4]])
    grows = ((near > 1.2 * far) & (near > size)).any(axis=1)
    if grows.any():
        raise FormulaError(f"the function is unbounded near x={points[np.argmax(grows), 2]:.6g}")


def _root_like_ends(near: Array, far: Array, values: Array, step: float) -> NDArray[np.bool_]:
    """Which ends rise like x^p with p < 1. The published runs use such functions, so they pass."""
    power = np.log(far / near) / np.log(_OFFSETS[-1] / _NEAR)
    predicted = far * (step / _OFFSETS[-1]) ** power
    # A thin boundary layer can mimic a power close up, but not as far as the next node.
    mismatch = np.abs(np.log(predicted / np.abs(values[[1, -2]] - values[[0, -1]])))
    return np.asarray((power < 0.99) & (mismatch < 1))


def _require_resolved(
    sampling: _Sampling, values: Array, probed: Array, kinks: Array, roots: NDArray[np.bool_]
) -> None:
    """Require that the grid values predict the function and its slope between the nodes."""
    grid = sampling.grid
    misfit = probed - np.einsum("pjc,jc->pc", sampling.weights, values[sampling.stencils])
    if roots[0]:
        misfit[:, :3] = 0.0
    if roots[1]:
        misfit[:, -3:] = 0.0
    tolerance = np.full(grid.size - 1, VALUE_TOLERANCE)
    kink_cells = (kinks / grid[1]).astype(int)[:, None] + np.arange(-2, 3)
    tolerance[np.clip(kink_cells, 0, grid.size - 2)] = KINK_TOLERANCE
    excess = np.abs(misfit[0]) / tolerance
    if excess.max() > 1:
        raise _unresolved(grid, "it varies too fast", grid[np.argmax(excess)])
    slope_error = np.abs(misfit[1] - misfit[0]) / _SLOPE_STEP
    if slope_error.mean() > SLOPE_TOLERANCE * max(np.abs(np.diff(values)).sum(), 1.0):
        raise _unresolved(grid, "its slope varies too fast", grid[np.argmax(slope_error)])


def _unresolved(grid: Array, cause: str, point: float) -> FormulaError:
    return FormulaError(
        f"the function is not resolved by {grid.size} grid points: {cause} near x={point:.4g}"
    )
