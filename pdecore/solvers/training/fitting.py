"""A baseline, trained on a dataset. This is what runs in a child process."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from pdecore.solvers.data.reading import Dataset
from pdecore.solvers.methods import Baseline, Recipe
from pdecore.solvers.metrics.scoring import Predict
from pdecore.solvers.models.building import build_network, count_parameters
from pdecore.solvers.training.batches import AtOutputs, TrainingSet
from pdecore.solvers.training.trainer import Epoch, pick_device, train

_SECONDS_BETWEEN_REPORTS = 10


@dataclass(frozen=True)
class Fitted:
    predict: Predict
    history: list[Epoch]
    parameters: int


class Machine:
    """Where trainings run. Making one does the slow imports once, ahead of every fork."""

    def __init__(self, device: str, cap_bytes: int) -> None:
        import torch._dynamo  # noqa: F401  Every optimiser imports it on first use.

        self.device, self.cap_bytes = pick_device(device), cap_bytes
        self.on_gpu = self.device.type == "cuda"

    @contextmanager
    def limited(self) -> Iterator[None]:
        """Enter this in the child. A refused allocation leaves it as a `MemoryError`."""
        torch.set_num_threads(1)  # Results then do not depend on the number of cores.
        torch.set_flush_denormal(True)  # A sharp softmax makes them, and they are slow.
        if self.on_gpu:
            total = torch.cuda.get_device_properties(self.device).total_memory
            torch.cuda.set_per_process_memory_fraction(min(1.0, self.cap_bytes / total))
        try:
            yield
        except RuntimeError as error:
            if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
                raise MemoryError from error
            raise

    def gpu_peak_bytes(self) -> int | None:
        return torch.cuda.max_memory_reserved(self.device) if self.on_gpu else None

    def fit(
        self, dataset: Dataset, method: Baseline, recipe: Recipe, checkpoint: Path, label: str
    ) -> Fitted:
        examples = TrainingSet(dataset.split("train"), recipe.seed)
        build = partial(
            build_network,
            method.name,
            method.size,
            inputs=len(examples.features.mean),
            outputs=dataset.info.output_channels,
            dimensions=dataset.info.dimensions,
        )
        shown = time.monotonic()

        def report(history: list[Epoch]) -> None:
            nonlocal shown
            if time.monotonic() - shown >= _SECONDS_BETWEEN_REPORTS:
                shown, loss = time.monotonic(), history[-1]["loss"]
                print(f"{label}: epoch {len(history)}/{recipe.epochs}, loss {loss:.3g}", flush=True)

        model, history = train(
            lambda: AtOutputs(build()),
            examples,
            recipe,
            checkpoint,
            device=self.device,
            on_epoch=report,
        )
        predict = partial(examples.predict, model, self.device)
        return Fitted(predict, history, count_parameters(model))
