"""The sandbox's first process: it forks a confined child for each request, and watches it.

It runs no candidate code, and a child's messages bypass it. So every child starts from the same
memory, with no trace of what an earlier one was shown.
"""

import json
import os
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from pdecore.solvers.sandbox import confinement
from pdecore.solvers.sandbox.jobs import Jobs
from pdecore.solvers.sandbox.task import TASK, Limits, Task

_POLL_SECONDS = 0.02
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def serve(control: socket.socket) -> None:
    """One byte with two descriptors starts a child, and the next byte ends it."""
    # An interrupt that reached a child would pass for the candidate's crash.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    task = Task.model_validate_json(Path(TASK).read_bytes())
    if task.confined:
        confinement.hide_from_children()
    jobs = Jobs(task)
    _tell(control, {"machine": jobs.machine})
    while descriptors := socket.recv_fds(control, 1, 2)[1]:
        if not (child := os.fork()):
            control.close()
            _become_child(jobs, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        _tell(control, _watch(child, control, task))


def _become_child(jobs: Jobs, channel: int, log: int) -> NoReturn:
    try:
        os.dup2(log, 1)
        os.dup2(log, 2)
        confinement.set_limits(jobs.task.limits, on_gpu=jobs.device.on_gpu)
        if jobs.task.confined:
            confinement.filter_system_calls()
        jobs.run(socket.socket(fileno=channel).makefile("rwb"))
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _watch(child: int, control: socket.socket, task: Task) -> dict[str, object]:
    watched, overrun = psutil.Process(child), None
    while not select.select([control], [], [], _POLL_SECONDS)[0]:
        with suppress(psutil.Error):
            if overrun := _overrun(watched, task.limits, task.confined):
                break
    os.kill(child, signal.SIGKILL)
    _, status, usage = os.wait4(child, 0)
    control.recv(1)
    peak = usage.ru_maxrss * _MAXRSS_UNIT
    return {
        "status": os.waitstatus_to_exitcode(status),
        "peak_bytes": peak,
        "overrun": "memory" if peak > task.limits.memory_bytes else overrun,
    }


def _overrun(child: psutil.Process, limits: Limits, confined: bool) -> str | None:
    if child.memory_info().rss > limits.memory_bytes:
        return "memory"
    if child.num_threads() > limits.threads:
        return "threads"
    # Empty files take no room in the scratch folder, but do take the kernel's memory.
    scratch = os.statvfs(os.environ["TMPDIR"])
    return (
        "files" if confined and scratch.f_files - scratch.f_ffree > limits.scratch_files else None
    )


def _tell(control: socket.socket, message: dict[str, object]) -> None:
    control.sendall(json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # Unloading PyTorch takes half a second.
