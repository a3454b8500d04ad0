"""Benchmark language models on identifying a hidden equation from weak-form measurements."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pdecore.errors import PdecoreError
    from pdecore.numerics.design.tasks import make_design_task
    from pdecore.numerics.tasks import Task, make_task
    from pdecore.protocol.session import Session

__all__ = ["PdecoreError", "Session", "Task", "make_design_task", "make_task"]

_MODULES = {
    "PdecoreError": "pdecore.errors",
    "Session": "pdecore.protocol.session",
    "Task": "pdecore.numerics.tasks",
    "make_design_task": "pdecore.numerics.design.tasks",
    "make_task": "pdecore.numerics.tasks",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a build with nothing to do does not wait for SciPy.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'pdecore' has no attribute {name!r}")
