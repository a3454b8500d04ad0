"""Train a candidate in one sandbox, and score its predictions from another."""

import io
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from pdecore.errors import PdecoreError
from pdecore.solver_settings import NO_SANDBOX
from pdecore.solvers.data.reading import open_dataset
from pdecore.solvers.data.sample import Array, Sample
from pdecore.solvers.identity import Source
from pdecore.solvers.metrics.scoring import score
from pdecore.solvers.sandbox import bubblewrap
from pdecore.solvers.sandbox.process import (
    CandidateError,
    Child,
    Sandbox,
    SandboxError,
    garbled,
    over_memory,
)
from pdecore.solvers.sandbox.staging import keep, staged, training_copy
from pdecore.solvers.sandbox.task import TASK, TRAINING_DATA, WEIGHTS, Design, Limits, Task

_CODE = ("model.py", "losses.py")
_QUESTION = ("coordinates", "inputs", "conditioning", "queries", "channel_mask")


def _finite(value: float | None) -> float | None:
    """JSON has no infinity, so null stands for a value that diverged."""
    return value if value is not None and math.isfinite(value) else None


Number = Annotated[float | None, AfterValidator(_finite)]
Epoch = Annotated[dict[Annotated[str, Field(max_length=40)], Number], Field(max_length=20)]
Count = Annotated[int, Field(ge=0, lt=10**15)]


class Outcome(BaseModel):
    """What one sandbox did. `epochs` and `parameters` are the candidate's own account."""

    failure: str | None = None
    log: str = ""
    scores: dict[str, Number] | None = None
    epochs: list[Epoch] = []
    parameters: Count | None = None
    peak_bytes: int = 0
    seconds: float = 0.0
    machine: str = ""
    sandboxed: bool = True


class _Trained(BaseModel):
    epochs: list[Epoch]
    parameters: Count
    gpu_peak_bytes: Count | None


@dataclass(frozen=True)
class Runner:
    """One at a time may use a `folder`. `secrets` are paths that no candidate may see."""

    source: Source
    folder: Path
    limits: Limits
    device: str = "cpu"
    sandboxed: bool = True
    secrets: tuple[Path, ...] = ()
    cancelled: threading.Event = field(default_factory=threading.Event)

    def check(self) -> str:
        """The machine that candidates would run on. Raises if none could."""
        try:
            with self._sandbox("check") as sandbox, sandbox.child():
                machine = sandbox.machine
        except CandidateError as error:
            raise PdecoreError(f"no candidate could run, since PyTorch alone {error}") from None
        except PdecoreError as error:
            if not self.sandboxed or "solvers.device" in str(error):
                raise
            raise SandboxError(
                f"no sandbox is available ({error}). Candidates are untrusted code: install "
                "bubblewrap 0.7 or later and libseccomp, and allow user namespaces. To run them "
                f"with your own rights instead, set solvers.sandbox: {NO_SANDBOX}"
            ) from None
        return machine

    def train(self, files: Mapping[str, str], design: Design, weights: Path) -> Outcome:
        """Takes up the checkpoint in `weights`, if there is one, and leaves the last there."""
        return self._run("train", files, design, weights, partial(self._train, design, weights))

    def score(self, files: Mapping[str, str], design: Design, weights: Path, split: str) -> Outcome:
        return self._run("predict", files, design, weights, partial(self._score, design, split))

    def _run(
        self,
        job: Literal["train", "predict"],
        files: Mapping[str, str],
        design: Design,
        weights: Path,
        work: Callable[[Sandbox], dict[str, Any]],
    ) -> Outcome:
        copy = self.folder.parent / f"train-{self.source.sha256[:16]}.h5"
        given = {TRAINING_DATA: training_copy(self.source.path, copy)}
        given |= {WEIGHTS: weights} if weights.exists() else {}
        with self._sandbox(job, design, {name: files[name] for name in _CODE}, given) as sandbox:
            try:
                found = work(sandbox)
            except CandidateError as error:
                found = {"failure": str(error)}
            measured = {
                "log": sandbox.log,
                "peak_bytes": sandbox.peak_bytes,
                "seconds": round(time.monotonic() - sandbox.started, 2),
                "machine": sandbox.machine,
            }
        return Outcome(**measured | found, sandboxed=self.sandboxed)

    def _train(self, design: Design, weights: Path, sandbox: Sandbox) -> dict[str, Any]:
        with sandbox.child() as child:
            while (message := child.receive("checkpoint", "trained"))["kind"] == "checkpoint":
                size = message.get("bytes")
                if type(size) is not int or not 0 < size <= self.limits.scratch_bytes:
                    raise garbled()
                keep(child.payload(size), weights)
        try:
            report = _Trained.model_validate(message)
        except ValidationError:
            raise garbled() from None
        if (report.gpu_peak_bytes or 0) > self.limits.memory_bytes:
            raise over_memory(self.limits)
        if not 0 < len(report.epochs) <= design.recipe.epochs:
            raise garbled()
        found: dict[str, Any] = {"epochs": report.epochs, "parameters": report.parameters}
        if report.epochs[-1].get("loss") is None:
            found["failure"] = f"the loss was NaN or infinite in epoch {len(report.epochs)}"
        elif not weights.exists():
            found["failure"] = "it left no checkpoint"
        return found | ({"peak_bytes": report.gpu_peak_bytes} if report.gpu_peak_bytes else {})

    def _score(self, design: Design, split: str, sandbox: Sandbox) -> dict[str, Any]:
        """One pair's input is another's target, so a process gets one sample and then ends.

        A rollout's inputs are the candidate's own outputs, and one process serves for all.
        """

        def ask_afresh(samples: list[Sample]) -> Array:
            with sandbox.child() as child:
                return _ask(child, samples)

        batch = design.recipe.batch_size
        with open_dataset(self.source.path) as dataset:
            if dataset.info.rollout:
                with sandbox.child() as child:
                    scores = score(dataset, split, partial(_ask, child), batch_size=batch)
            else:
                # CUDA takes seconds to start, so there a process gets a pair of each trajectory.
                on_gpu = sandbox.machine.startswith("cuda")
                scores = score(dataset, split, ask_afresh, batch_size=batch if on_gpu else 1)
        if not math.isfinite(scores["rmse"]):
            raise CandidateError("a prediction holds NaN or infinity, or has blown up")
        return {"scores": scores}

    @contextmanager
    def _sandbox(
        self,
        job: Literal["check", "train", "predict"],
        design: Design | None = None,
        code: Mapping[str, str] | None = None,
        given: Mapping[str, Path] | None = None,
    ) -> Iterator[Sandbox]:
        task = Task(
            job=job, limits=self.limits, device=self.device, confined=self.sandboxed, design=design
        )
        stage = (self.folder / "stage").absolute()
        with staged(stage, {**(code or {}), TASK: task.model_dump_json()}) as files:
            files |= given or {}
            if self.sandboxed:
                launch = bubblewrap.isolated(
                    files,
                    scratch_bytes=0 if job == "predict" else self.limits.scratch_bytes,
                    gpu=self.device != "cpu",
                    secrets=(self.source.path, *self.secrets),
                )
            else:
                launch = bubblewrap.unprotected(files, stage)
            with Sandbox(launch, self.limits, self.cancelled) as sandbox:
                yield sandbox


def _ask(child: Child, samples: list[Sample]) -> Array:
    """The answer is raw float32, of a size that is known before it is read."""
    first, question = samples[0], io.BytesIO()
    names = [name for name in _QUESTION if getattr(first, name) is not None]
    arrays = {name: np.stack([getattr(sample, name) for sample in samples]) for name in names}
    np.savez(question, allow_pickle=False, **arrays)
    child.send({"grid_shape": first.grid_shape}, question.getvalue())
    shape = (len(samples), *first.output_shape)
    size = 4 * math.prod(shape)
    if child.receive("prediction").get("bytes") != size:
        raise CandidateError(f"its answer is not an array of shape {shape}")
    return np.frombuffer(b"".join(child.payload(size)), "<f4").reshape(shape)
