"""Training and predicting, inside the sandbox.

A message is a line of JSON. If it states `bytes`, that many follow.
"""

import errno
import io
import json
import os
import platform
import random
import re
import shutil
import sys
import traceback
from functools import partial
from io import BufferedRWPair
from pathlib import Path

import numpy as np
import torch

from pdecore.errors import PdecoreError
from pdecore.solvers.data.reading import open_dataset
from pdecore.solvers.data.sample import Sample
from pdecore.solvers.models.layers import count_parameters
from pdecore.solvers.sandbox.adapter import Candidate, optimise
from pdecore.solvers.sandbox.task import TRAINING_DATA, WEIGHTS, Design, Task
from pdecore.solvers.training.batches import TrainingSet
from pdecore.solvers.training.device import Device
from pdecore.solvers.training.trainer import Epoch, train

_PLUMBING = re.compile(r"pdecore/solvers/(sandbox|training)/|nn/modules/module\.py|<frozen ")
_NO_FILES = "a candidate sees its own files and the installed libraries, and no held-out data"
_NO_WRITING = "a candidate may write only to the temporary folder, and only while it trains"
_NO_NETWORK = "a candidate has no network"
_NO_ROOM = "the scratch folder, which also holds the checkpoints, is full"
_HINTS = {
    errno.ENOENT: _NO_FILES,
    errno.EROFS: _NO_WRITING,
    errno.ECONNREFUSED: _NO_NETWORK,
    errno.ENETUNREACH: _NO_NETWORK,
    errno.ENOSPC: _NO_ROOM,
    errno.EFBIG: _NO_ROOM,
    errno.EPERM: "a candidate is one process, and may start no other",
}


class Jobs:
    """Made once, before any fork, so that the slow imports are shared."""

    def __init__(self, task: Task) -> None:
        self.task, self.device = task, Device(task.device, task.limits.memory_bytes)
        self.machine = f"{self.device.device.type}, {platform.machine()}, torch {torch.__version__}"
        if task.design:
            dataset = open_dataset(TRAINING_DATA)
            self.info = dataset.info
            self.examples = TrainingSet(dataset.split("train"), task.design.recipe.seed)
            if "pdecore.solvers.models" in Path("model.py").read_text(errors="replace"):
                _import_baselines()

    def run(self, channel: BufferedRWPair) -> None:
        _send(channel, kind="confined")
        if self.task.design is None:
            return
        sys.path.insert(0, str(Path.cwd()))
        # A constant that is drawn at random must come out the same in every process.
        for seed in (random.seed, np.random.seed, torch.manual_seed):
            seed(self.task.design.recipe.seed)
        job = self._train if self.task.job == "train" else self._predict
        try:
            with self.device.limited():
                job(self.task.design, channel)
        except BaseException as error:
            _print_traceback(error)
            if isinstance(error, MemoryError) or getattr(error, "errno", 0) == errno.ENOMEM:
                _send(channel, kind="memory")
            else:
                _send(channel, kind="error", text=_describe(error))

    def _train(self, design: Design, channel: BufferedRWPair) -> None:
        checkpoint = Path(os.environ["TMPDIR"], WEIGHTS)
        if Path(WEIGHTS).exists():
            print("resuming from a checkpoint")
            shutil.copyfile(WEIGHTS, checkpoint)
        built: list[Candidate] = []

        def build() -> Candidate:
            built.append(Candidate(design, self.info, self.examples))
            return built[0]

        def report(history: list[Epoch]) -> None:
            values = ", ".join(f"{name} {value:.4g}" for name, value in history[-1].items())
            print(f"epoch {len(history)}/{design.recipe.epochs}: {values}")
            if checkpoint.exists():  # The scratch folder ends with the sandbox.
                with checkpoint.open("rb") as stored:
                    _send(channel, kind="checkpoint", bytes=checkpoint.stat().st_size)
                    shutil.copyfileobj(stored, channel)
                channel.flush()
                checkpoint.unlink()

        model, history = train(
            build,
            self.examples,
            design.recipe,
            checkpoint,
            device=self.device.device,
            loss=lambda prediction, target, batch: built[0].loss(prediction, target, batch),
            optimise=partial(optimise, design),
            on_epoch=report,
        )
        _send(
            channel,
            kind="trained",
            epochs=history,
            parameters=count_parameters(model),
            gpu_peak_bytes=self.device.gpu_peak_bytes(),
        )

    def _predict(self, design: Design, channel: BufferedRWPair) -> None:
        model = Candidate(design, self.info, self.examples).to(self.device.device)
        model.load_state_dict(torch.load(WEIGHTS, map_location="cpu", weights_only=True)["model"])
        model.eval()
        while line := channel.readline():
            header = json.loads(line)
            arrays = dict(np.load(io.BytesIO(channel.read(header["bytes"]))))
            queries = arrays.pop("queries", None)
            samples = [
                Sample(
                    **{name: stack[index] for name, stack in arrays.items()},
                    queries=None if queries is None else queries[index],
                    target=None,
                    grid_shape=header["grid_shape"] and tuple(header["grid_shape"]),
                )
                for index in range(len(arrays["inputs"]))
            ]
            answer = self.examples.predict(model, self.device.device, samples).astype("<f4")
            _send(channel, kind="prediction", bytes=answer.nbytes)
            channel.write(answer.tobytes())
            channel.flush()


def _import_baselines() -> None:
    # neuraloperator would import wandb, which is slow and writes temporary folders.
    sys.modules["wandb"] = None  # type: ignore[assignment]
    from pdecore.solvers.models.building import build_network  # noqa: F401


def _send(channel: BufferedRWPair, **message: object) -> None:
    channel.write(json.dumps(message).encode() + b"\n")
    channel.flush()


def _print_traceback(error: BaseException) -> None:
    """Without the frames that every call passes, since a debugger reads only the log's end."""
    found = traceback.TracebackException.from_exception(error)
    found.stack[:] = [frame for frame in found.stack if not _PLUMBING.search(frame.filename)]
    found.print()


def _describe(error: BaseException) -> str:
    kind = "" if isinstance(error, PdecoreError) else f"{type(error).__name__}: "
    text = f"{kind}{error}"[:400].removesuffix(": ")
    frames = traceback.extract_tb(error.__traceback__)
    if own := [frame for frame in frames if Path(frame.filename).parent == Path.cwd()]:
        text += f" ({Path(own[-1].filename).name}, line {own[-1].lineno})"
    hint = _HINTS.get(error.errno or 0) if isinstance(error, OSError) else None
    return f"{text}; {hint}" if hint else text
