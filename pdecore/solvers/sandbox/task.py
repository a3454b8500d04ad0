"""What a sandbox is told, and the names of the files that it is given."""

from typing import Any, Literal

from pydantic import BaseModel

from pdecore.solvers.methods import Recipe

TASK, TRAINING_DATA, WEIGHTS = "task.json", "train.h5", "weights.pt"


class Limits(BaseModel, frozen=True):
    """For one training, and again for the scoring of one split."""

    memory_bytes: int
    seconds: float
    scratch_bytes: int
    log_bytes: int = 250_000
    threads: int = 64
    scratch_files: int = 10_000


class Choice(BaseModel, frozen=True):
    """One of PyTorch's classes, and its arguments."""

    name: str
    args: dict[str, Any] = {}


class Design(BaseModel, frozen=True):
    """A candidate's config.yaml, checked, with the study's own settings filled in."""

    model: dict[str, Any]
    recipe: Recipe
    optimizer: Choice
    scheduler: Choice | None


class Task(BaseModel, frozen=True):
    job: Literal["check", "train", "predict"]
    limits: Limits
    device: str
    confined: bool
    design: Design | None = None
