"""A running sandbox, from outside. Nothing that a child sends is trusted or read unbounded."""

import json
import os
import selectors
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from pdecore.errors import PdecoreError
from pdecore.providers import CancelledError
from pdecore.reporting.plain_text import printable
from pdecore.solvers.sandbox.bubblewrap import Launch, without_local_paths
from pdecore.solvers.sandbox.outcome import Outcome
from pdecore.solvers.sandbox.task import Limits

_CHUNK = 1 << 16
_LONGEST_MESSAGE = 4 << 20
_WARDEN_SECONDS = 600
# Starting a process for each sample is the harness's choice, so that time is not the candidate's.
_SECONDS_A_START = 0.25
# A longer gap between two looks at the clock means that the machine or this process was suspended.
_LONGEST_TICK = 5.0

KILLED = "its process was killed, or closed its channel to the harness"


class SandboxError(PdecoreError):
    """The sandbox itself failed, which is never held against a candidate."""


class CandidateError(Exception):
    """The candidate failed. The message is for whoever wrote it."""


class _EndedError(Exception):
    """The child has closed its channel."""


def over_memory(limits: Limits) -> CandidateError:
    return CandidateError(f"needed more than the memory cap of {limits.memory_bytes / 1e9:g} GB")


class Sandbox:
    """Its children share one allowance of time and of printed text."""

    def __init__(self, launch: Launch, limits: Limits, cancelled: threading.Event) -> None:
        self.launch, self.limits, self.cancelled = launch, limits, cancelled
        self.printed = bytearray()
        self.peak_bytes = 0
        self.machine = ""
        self.seconds = 0.0
        self._allowed = limits.seconds
        self._last_printed = bytearray()

    def __enter__(self) -> Self:
        self._control, far_end = socket.socketpair()
        self._control.settimeout(_WARDEN_SECONDS)
        self._reports = self._control.makefile("rb")
        self._errors = tempfile.TemporaryFile()
        with far_end:
            self._process = subprocess.Popen(
                [*self.launch.command, str(far_end.fileno())],
                cwd=self.launch.folder,
                env=self.launch.environment,
                stdin=subprocess.DEVNULL,
                stdout=self._errors,
                stderr=self._errors,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )
        try:
            self.machine = self._hear()["machine"]
        except BaseException:
            self.__exit__()
            raise
        self._looked = time.monotonic()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for stream in (self._reports, self._control, self._errors):
            stream.close()

    @property
    def log(self) -> str:
        return without_local_paths(self.printed.decode(errors="replace"), self.launch)

    def carry_on(self, earlier: Outcome) -> None:
        self.printed, self.seconds = bytearray(earlier.log.encode()), earlier.seconds

    def check_limits(self) -> None:
        now = time.monotonic()
        self.seconds += min(now - self._looked, _LONGEST_TICK)
        self._looked = now
        if self.cancelled.is_set():
            raise CancelledError("stopped")
        if len(self.printed) > self.limits.log_bytes:
            raise CandidateError(f"printed more than {self.limits.log_bytes:,} bytes")
        if self.seconds > self._allowed:
            raise CandidateError(f"ran past the time limit of {self.limits.seconds:g} s")

    @contextmanager
    def child(self) -> Iterator["Child"]:
        """A fresh process, which ends with the block."""
        self._allowed += _SECONDS_A_START
        before = len(self.printed)
        with Child(self) as child:
            with suppress(OSError):  # Its silence is reported below.
                socket.send_fds(self._control, [b"+"], [end.fileno() for end in child.far_ends])
            for end in child.far_ends:
                end.close()
            confined, failure = False, None
            try:
                confined = bool(child.receive("confined"))
                yield child
            except (_EndedError, CandidateError) as error:
                failure = error
            with suppress(OSError):
                self._control.sendall(b"-")
            report = self._hear()
            child.drain_log()
        # One warning, repeated by every process, must not fill the log.
        if (printed := self.printed[before:]) == self._last_printed:
            del self.printed[before:]
        self._last_printed = printed
        self.peak_bytes = max(self.peak_bytes, report["peak_bytes"])
        if not confined and isinstance(failure, _EndedError) and not report["overrun"]:
            raise SandboxError(f"cannot confine a process: {_last_line(self.log)}")
        if report["overrun"] or failure:
            raise self._explain(report, failure)

    def _explain(self, report: dict[str, Any], failure: Exception | None) -> CandidateError:
        if report["overrun"] == "memory":
            return over_memory(self.limits)
        if report["overrun"] == "threads":
            return CandidateError(f"started more than {self.limits.threads} threads")
        if report["overrun"] == "files":
            return CandidateError(f"made more than {self.limits.scratch_files:,} files")
        if isinstance(failure, CandidateError):
            return failure
        if (status := report["status"]) == -signal.SIGKILL:
            return CandidateError(KILLED)
        how = f"with status {status}" if status >= 0 else f"on signal {-status}"
        return CandidateError(f"its process ended {how} before it had finished")

    def _hear(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            return dict(json.loads(self._reports.readline()))
        self._errors.seek(0)
        said = _last_line(self._errors.read().decode(errors="replace"))
        raise SandboxError(said or "the sandbox was stopped from outside")


class Child:
    """The channel to one confined process. Waiting on it also collects its log."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox, self._limits = sandbox, sandbox.limits
        (self._channel, far_channel), (self._log, far_log) = (
            socket.socketpair(),
            socket.socketpair(),
        )
        self.far_ends = far_channel, far_log
        self._selector = selectors.DefaultSelector()
        for end in (self._channel, self._log):
            end.setblocking(False)
            self._selector.register(end, selectors.EVENT_READ)
        self._received = bytearray()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for stream in (self._selector, self._channel, self._log, *self.far_ends):
            stream.close()

    def send(self, header: dict[str, object], payload: bytes) -> None:
        line = json.dumps({**header, "bytes": len(payload)}).encode()
        unsent = memoryview(line + b"\n" + payload)
        while unsent:
            self._wait(selectors.EVENT_WRITE)
            try:
                unsent = unsent[self._channel.send(unsent[:_CHUNK]) :]
            except ConnectionError:
                return  # It has ended, and may have said why.

    def receive(self, *kinds: str) -> dict[str, Any]:
        while b"\n" not in self._received:
            if len(self._received) > _LONGEST_MESSAGE:
                raise garbled()
            self._fill()
        line, _, self._received = self._received.partition(b"\n")
        try:
            message = dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            raise garbled() from None
        if message.get("kind") == "memory":
            raise over_memory(self._limits)
        if message.get("kind") == "error":
            text = without_local_paths(str(message.get("text"))[:600], self._sandbox.launch)
            raise CandidateError(printable(" ".join(text.split())))
        if message.get("kind") not in kinds:
            raise garbled()
        return message

    def payload(self, size: int) -> Iterator[bytes]:
        while size:
            if not self._received:
                self._fill()
            chunk, self._received = self._received[:size], self._received[size:]
            size -= len(chunk)
            yield bytes(chunk)

    def drain_log(self) -> None:
        with suppress(BlockingIOError):
            while len(self._sandbox.printed) <= self._limits.log_bytes and self._read_log():
                pass

    def _fill(self) -> None:
        self._wait(selectors.EVENT_READ)
        with suppress(ConnectionError):
            if chunk := self._channel.recv(_CHUNK):
                self._received += chunk
                return
        raise _EndedError

    def _wait(self, event: int) -> None:
        self._selector.modify(self._channel, event)
        while True:
            ready = [key.fileobj for key, _ in self._selector.select(0.1)]
            if self._log in ready and not self._read_log():
                self._selector.unregister(self._log)
            self._sandbox.check_limits()
            if self._channel in ready:
                return

    def _read_log(self) -> bool:
        room = self._limits.log_bytes + 1 - len(self._sandbox.printed)
        try:
            chunk = self._log.recv(max(1, min(_CHUNK, room)))
        except ConnectionError:
            return False
        self._sandbox.printed += chunk
        return bool(chunk)


def garbled() -> CandidateError:
    return CandidateError("sent the harness a message that it did not ask for")


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
