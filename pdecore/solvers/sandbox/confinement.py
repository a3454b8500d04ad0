"""What a process gives up before it runs a candidate. None of it can be taken back."""

import ctypes
import errno
import resource
from contextlib import suppress

import psutil

from pdecore.solvers.sandbox.task import Limits

_OPEN_FILES = 256
_PR_SET_DUMPABLE = 4
_CLONE_THREAD = 0x10000
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_NOT_EQUAL, _MASKED_EQUAL = 1, 7

_REFUSED = (
    # More processes, each with a memory cap of its own.
    "fork vfork execve execveat unshare setns",
    # Memory that no limit counts, or that outlives the process.
    "memfd_create memfd_secret shmget msgget semget mq_open add_key request_key keyctl",
    "io_uring_setup bpf userfaultfd perf_event_open",
    # The warden's memory.
    "ptrace process_vm_readv process_vm_writev pidfd_getfd",
    # Under root, these would work on the machine's own device files.
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat",
    "setxattr lsetxattr fsetxattr",
    "setpriority",
)
# These take a process as their first argument, where 0 is the caller.
_ON_ITSELF_ONLY = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


def hide_from_children() -> None:
    """Closes this process's memory and descriptors in /proc to others of the same user."""
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        raise OSError("prctl refused PR_SET_DUMPABLE")


def set_limits(limits: Limits, *, on_gpu: bool) -> None:
    """The warden watches resident memory. The address space stops what comes between two looks."""
    values = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: _OPEN_FILES,
        resource.RLIMIT_FSIZE: limits.scratch_bytes,
    }
    if not on_gpu:  # CUDA reserves far more address space than it uses.
        values[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + limits.memory_bytes
    for kind, value in values.items():
        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(kind, (value, value))


def filter_system_calls() -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_ALLOW))

    def refuse(name: str, when: _Comparison | None = None, code: int = errno.EPERM) -> None:
        call = seccomp.seccomp_syscall_resolve_name(name.encode())
        condition = (1, ctypes.byref(when)) if when else (0, None)
        if seccomp.seccomp_rule_add_array(rules, _FAIL_WITH | code, call, *condition):
            raise OSError(f"libseccomp cannot filter {name}; it needs version 2.5.3 or later")

    for name in " ".join(_REFUSED).split():
        refuse(name)
    for name in _ON_ITSELF_ONLY.split():
        refuse(name, _Comparison(0, _NOT_EQUAL, 0, 0))
    refuse("clone", _Comparison(0, _MASKED_EQUAL, _CLONE_THREAD, 0))
    # A filter cannot read clone3's flags. Told that it does not exist, the C library uses clone.
    refuse("clone3", code=errno.ENOSYS)
    if seccomp.seccomp_load(rules):
        raise OSError("the kernel refused the seccomp filter")
