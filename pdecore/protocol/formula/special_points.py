"""Points that sampling can miss: changes of branch, poles and the centres of narrow peaks."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, islice

import numpy as np

from pdecore.numerics.arrays import Array
from pdecore.protocol.formula.errors import FormulaError
from pdecore.protocol.formula.tree import COMPARISONS, Node, evaluate, walk

MAX_POINTS = 500
MAX_SWITCHES = 64
_SAME_POINT = 1e-13
_SCAN = np.linspace(0.0, 1.0, 2001)
_SECTIONS = np.linspace(0.0, 1.0, 65)


@lru_cache(maxsize=1024)
def breakpoints(tree: Node) -> tuple[float, ...]:
    """Return the points in (0, 1) where abs, min, max, a step or a condition switches."""
    return _zeros(switch for node in walk(tree) for switch in _switches(node))


def singular_points(tree: Node) -> tuple[float, ...]:
    """Return the points in (0, 1) where a pole, a cusp or a peak of any width could sit."""
    return _zeros(_hazards(tree, exposed=False))


def _switches(node: Node) -> Iterator[Node]:
    if node.op in ("abs", "sign", "heaviside"):
        yield node.args[0]
    elif node.op in ("min", "max", *COMPARISONS):
        for pair in combinations(node.args, 2):
            yield Node("-", pair, varies=pair[0].varies or pair[1].varies)


def _hazards(node: Node, *, exposed: bool) -> Iterator[Node]:
    """Yield the expressions whose zeros matter. `exposed`: inside a divisor or a function."""
    op, args = node.op, node.args
    whole_power = op == "^" and args[1].op == "number" and args[1].value.is_integer()
    polynomial = whole_power or op in ("+", "-", "*", "neg")
    for position, arg in enumerate(args):
        inherits = polynomial or (op == "/" and position == 0)
        yield from _hazards(arg, exposed=exposed or not inherits)
    if op == "/":
        yield args[1]
    elif op in ("log", "log2", "log10", "sqrt", "cbrt", "sech", "tanh", "atan", "erf", "erfc"):
        yield args[0]
    elif op in ("tan", "sec", "cot", "csc"):
        yield Node("cos" if op in ("tan", "sec") else "sin", args, varies=node.varies)
    elif op == "^" and (exposed or not whole_power):
        yield args[0]
    elif op == "*" and exposed and args[0].varies and args[1].varies:
        yield from args


def _zeros(expressions: Iterable[Node]) -> tuple[float, ...]:
    """Locate the zeros of each expression. Inner ones come first and refine the scan."""
    distinct = dict.fromkeys(islice((e for e in expressions if e.varies), 20 * MAX_SWITCHES))
    if len(distinct) > MAX_SWITCHES:
        raise FormulaError(f"the formula has more than {MAX_SWITCHES} branches or divisors")
    found = np.empty(0)
    for expression in distinct:
        scan = np.union1d(_SCAN, found) if found.size else _SCAN
        found = np.sort(np.concatenate([found, _sign_changes(expression, scan)]))
        found = found[(np.diff(found, prepend=0.0) > _SAME_POINT) & (found < 1 - _SAME_POINT)]
        _limit(found.size)
    return tuple(found.tolist())


def _limit(count: int) -> None:
    if count > MAX_POINTS:
        raise FormulaError(f"the function is not resolved: over {MAX_POINTS} kinks or poles")


def _sign_changes(expression: Node, scan: Array) -> Array:
    signs = np.sign(evaluate(expression, scan))
    zero = signs == 0
    beside_zero = np.concatenate([zero[1:], [False]]) | np.concatenate([[False], zero[:-1]])
    exact = zero & ~beside_zero
    cells = np.flatnonzero((np.abs(np.diff(signs)) > 0) & ~exact[:-1] & ~exact[1:])
    _limit(cells.size)
    on_scan: Array = scan[exact]
    if not cells.size:
        return on_scan
    low, high, rows = scan[cells], scan[cells + 1], np.arange(cells.size)
    # Cutting all brackets in 64 at once takes far fewer evaluations than a scalar root finder.
    for _ in range(10):
        points = low[:, None] + (high - low)[:, None] * _SECTIONS
        points[:, -1] = high
        values = evaluate(expression, points)
        first = np.maximum(np.argmax(np.sign(values) != signs[cells, None], axis=1), 1)
        low, high = points[rows, first - 1], points[rows, first]
        if np.all(high - low <= np.spacing(high)):
            break
    low_is_closer = np.abs(values[rows, first - 1]) < np.abs(values[rows, first])
    return np.concatenate([on_scan, np.where(low_is_closer, low, high)])
