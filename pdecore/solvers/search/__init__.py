"""Agents that design a solver, round by round. See docs/solver-search.md.

A user's own agent needs only the names here.
"""

from pdecore.solvers.search.candidate import Files, read_files, show_files
from pdecore.solvers.search.entries import Round, Trial
from pdecore.solvers.search.history import describe_history
from pdecore.solvers.search.lab import Lab, Report

__all__ = [
    "Files",
    "Lab",
    "Report",
    "Round",
    "Trial",
    "describe_history",
    "read_files",
    "show_files",
]
