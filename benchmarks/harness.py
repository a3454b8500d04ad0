"""Timing, and the comparison of a measurement with its target."""

import sys
import time
from collections.abc import Callable
from typing import NoReturn


def seconds(work: Callable[[], object], *, repeats: int = 1) -> float:
    """The shortest of `repeats` wall times: other load only ever adds to one."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def at_most(name: str, value: float, limit: float) -> bool:
    return _show(name, value, f"at most {limit:g}", value <= limit)


def at_least(name: str, value: float, limit: float) -> bool:
    return _show(name, value, f"at least {limit:g}", value >= limit)


def finish(*targets_met: bool) -> NoReturn:
    sys.exit(0 if all(targets_met) else 1)


def _show(name: str, value: float, target: str, met: bool) -> bool:
    print(f"{'met   ' if met else 'MISSED'} {name}: {value:.4g} (target: {target})", flush=True)
    return met
