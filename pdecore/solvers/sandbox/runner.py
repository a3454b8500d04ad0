"""Train a candidate in one sandbox, and score its predictions from another."""

import io
import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from pdecore.errors import PdecoreError
from pdecore.solver_settings import NO_SANDBOX
from pdecore.solvers.data.reading import open_dataset
from pdecore.solvers.data.sample import Array, Sample
from pdecore.solvers.identity import Source
from pdecore.solvers.metrics.scoring import score
from pdecore.solvers.sandbox import bubblewrap
from pdecore.solvers.sandbox.outcome import Checkpoint, Count, Epoch, Outcome
from pdecore.solvers.sandbox.process import (
    KILLED,
    CandidateError,
    Child,
    Sandbox,
    SandboxError,
    garbled,
    over_memory,
)
from pdecore.solvers.sandbox.staging import staged, training_copy
from pdecore.solvers.sandbox.task import TASK, TRAINING_DATA, WEIGHTS, Design, Limits, Task

_CODE = ("model.py", "losses.py")
_QUESTION = ("coordinates", "inputs", "conditioning", "queries", "channel_mask")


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
        """Takes up the training that left `weights`, with its log and the time that it spent."""
        checkpoint = Checkpoint(weights)

        def attempt() -> Outcome:
            earlier = checkpoint.recover() or Outcome()
            if earlier.epochs:
                return earlier
            with self._loaded("train", files, design, weights) as sandbox:
                sandbox.carry_on(earlier)
                outcome = self._outcome(sandbox, partial(self._train, design, checkpoint))
            if not outcome.failure:
                checkpoint.note(outcome)
            return outcome

        return _again_if_killed(attempt)

    def score(self, files: Mapping[str, str], design: Design, weights: Path, split: str) -> Outcome:
        def attempt() -> Outcome:
            with self._loaded("predict", files, design, weights) as sandbox:
                return self._outcome(sandbox, partial(self._score, design, split))

        return _again_if_killed(attempt)

    def _outcome(self, sandbox: Sandbox, work: Callable[[Sandbox], dict[str, Any]]) -> Outcome:
        try:
            found = work(sandbox)
        except CandidateError as error:
            found = {"failure": str(error)}
        measured = {
            "log": sandbox.log,
            "peak_bytes": sandbox.peak_bytes,
            "seconds": round(sandbox.seconds, 2),
            "machine": sandbox.machine,
        }
        return Outcome(**measured | found, sandboxed=self.sandboxed)

    def _train(self, design: Design, checkpoint: Checkpoint, sandbox: Sandbox) -> dict[str, Any]:
        with sandbox.child() as child:
            while (message := child.receive("checkpoint", "trained"))["kind"] == "checkpoint":
                size = message.get("bytes")
                if type(size) is not int or not 0 < size <= self.limits.scratch_bytes:
                    raise garbled()
                checkpoint.store(child.payload(size))
                checkpoint.note(self._outcome(sandbox, lambda _: {}))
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
        elif not checkpoint.weights.exists():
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

    def _loaded(
        self,
        job: Literal["train", "predict"],
        files: Mapping[str, str],
        design: Design,
        weights: Path,
    ) -> AbstractContextManager[Sandbox]:
        copy = self.folder.parent / f"train-{self.source.sha256[:16]}.h5"
        given = {TRAINING_DATA: training_copy(self.source.path, copy)}
        given |= {WEIGHTS: weights} if weights.exists() else {}
        return self._sandbox(job, design, {name: files[name] for name in _CODE}, given)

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


def _again_if_killed(attempt: Callable[[], Outcome]) -> Outcome:
    """A machine that is short of memory kills a process of its own choice."""
    outcome = attempt()
    return attempt() if outcome.failure == KILLED else outcome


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
