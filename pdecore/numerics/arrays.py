"""Array types shared by the numerical code."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

# A test function phi: points in, values of the same shape out. Engines cache by its hash.
Probe: TypeAlias = Callable[[Array], Array]


def frozen(array: Array) -> Array:
    """Make `array` read-only, so that it can be cached and shared."""
    array.setflags(write=False)
    return array
