import math
import os
import time

import pytest

pytest.importorskip("psutil")
pytestmark = pytest.mark.slow

from pdecore import PdecoreError
from pdecore.solvers.training.capped import run_tasks


def outcomes(*jobs, cap_bytes=math.inf):
    found = []

    def task():
        for job in jobs:
            found.append((yield job))

    run_tasks([task()], workers=2, cap_bytes=cap_bytes)
    return found


def test_a_child_past_the_cap_is_stopped_and_the_next_job_runs():
    def hoard():
        held = b"x" * 300_000_000
        time.sleep(30)
        return len(held)

    # Not this process's size, which counts pages of libraries that a child never touches.
    (idle,) = outcomes(lambda: None)
    stopped, after = outcomes(hoard, lambda: 7, cap_bytes=idle.peak_bytes + 100e6)
    assert (stopped.over_cap, stopped.value, stopped.cpu_seconds) == (True, None, 0)
    assert (after.over_cap, after.value) == (False, 7)


def test_failures_come_back_as_outcomes():
    def refuse():
        raise PdecoreError("no")

    errors = [outcome.error for outcome in outcomes(refuse, lambda: 1 / 0, lambda: os._exit(3))]
    assert errors == [
        "no",
        "ZeroDivisionError: division by zero",
        "its process ended with status 3",
    ]
