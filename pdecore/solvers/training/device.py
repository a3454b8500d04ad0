"""The processor that a training uses, and its limits."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from pdecore.solvers.training.trainer import pick_device


class Device:
    def __init__(self, device: str, cap_bytes: int) -> None:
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
