"""Logarithmic axes that keep zeros and infinities in view."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from pdecore.numerics.arrays import Array

# Just beyond double precision: nothing measured here differs in meaning past these.
LOG_RANGE = (1e-18, 1e18)


def loggable(values: ArrayLike) -> Array:
    """Values moved into `LOG_RANGE`; missing ones stay missing."""
    clipped: Array = np.clip(np.asarray(values, dtype=float), *LOG_RANGE)
    return clipped


def log_x(axes: Axes, values: ArrayLike, *, include: float, ticks: int = 5) -> None:
    """Make x logarithmic, wide enough for `values` and `include`."""
    limits, decades = _decades(values, include, ticks)
    axes.set(xscale="log", xlim=limits)
    axes.xaxis.set(major_locator=decades, minor_locator=NullLocator())


def log_y(axes: Axes, values: ArrayLike, *, include: float, ticks: int = 5) -> None:
    """Make y logarithmic, tall enough for `values` and `include`."""
    limits, decades = _decades(values, include, ticks)
    axes.set(yscale="log", ylim=limits)
    axes.yaxis.set(major_locator=decades, minor_locator=NullLocator())


def _decades(
    values: ArrayLike, include: float, ticks: int
) -> tuple[tuple[float, float], FixedLocator]:
    exponents = np.log10(loggable(np.append(values, include)))
    low, high = np.nanmin(exponents), np.nanmax(exponents)
    margin = max(0.05 * (high - low), 1.1 - (high - low) / 2)
    low, high = low - margin, high + margin
    locator = MaxNLocator(ticks, integer=True, steps=[1, 2, 3, 4, 5, 10])
    marked = locator.tick_values(math.ceil(low), math.floor(high))
    return (10**low, 10**high), FixedLocator([10.0**k for k in marked if low <= k <= high])
