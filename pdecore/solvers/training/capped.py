"""Run jobs in child processes, and stop any that passes a memory cap.

Children are forked, so what the parent has imported costs them nothing.
"""

import multiprocessing
import os
import resource
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

import psutil

from pdecore.errors import PdecoreError

_POLL_SECONDS = 0.05
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    over_cap: bool = False
    error: str | None = None
    peak_bytes: int = 0
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0


Job = Callable[[], Any]
# A task yields jobs one after another, and is sent the outcome of each.
Task = Generator[Job, Outcome, None]


def run_tasks(tasks: Iterable[Task], *, workers: int, cap_bytes: float) -> None:
    """Run every task to its end, with at most `workers` children alive."""
    waiting = iter(tasks)
    running: dict[_Child, Task] = {}
    try:
        while True:
            while len(running) < workers and (task := next(waiting, None)):
                if job := next(task, None):
                    running[_Child(job, cap_bytes)] = task
            if not running:
                return
            wait([child.pipe for child in running], _POLL_SECONDS)
            for child in list(running):
                if outcome := child.poll():
                    task = running.pop(child)
                    try:
                        running[_Child(task.send(outcome), cap_bytes)] = task
                    except StopIteration:
                        continue
    finally:
        for child in running:
            child.stop()


class _Child:
    def __init__(self, job: Job, cap_bytes: float) -> None:
        context = multiprocessing.get_context("fork")
        self.pipe, far_end = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(job, far_end))
        self.cap_bytes, self.started = cap_bytes, time.monotonic()
        self.process.start()
        far_end.close()
        self.watched = psutil.Process(self.process.pid)

    def poll(self) -> Outcome | None:
        report = self._report() if self.pipe.poll() else self._overrun()
        if report is None:
            return None
        self.stop()
        # A peak between two looks counts too.
        if report.get("peak_bytes", 0) > self.cap_bytes:
            report |= {"over_cap": True, "value": None}
        return Outcome(**report, wall_seconds=time.monotonic() - self.started)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()

    def _report(self) -> dict[str, Any]:
        try:
            return dict(self.pipe.recv())
        except (EOFError, OSError):
            self.process.join()
            return {"error": f"its process ended with status {self.process.exitcode}"}

    def _overrun(self) -> dict[str, Any] | None:
        try:
            resident = self.watched.memory_info().rss
        except psutil.NoSuchProcess:
            return None
        return {"peak_bytes": resident} if resident > self.cap_bytes else None


def _serve(job: Job, pipe: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    report: dict[str, Any]
    try:
        report = {"value": job()}
    except MemoryError:
        report = {"over_cap": True}
    except PdecoreError as error:
        report = {"error": str(error)}
    except Exception as error:
        traceback.print_exc()
        report = {"error": f"{type(error).__name__}: {error}"}
    sys.stdout.flush()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _MAXRSS_UNIT
    pipe.send(report | {"peak_bytes": peak, "cpu_seconds": time.process_time()})


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
