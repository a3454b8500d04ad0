"""What one sandbox did, and how a training's outcome is kept beside its weights."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from pdecore.hashing import sha256_file
from pdecore.solvers.storing import finite, write_whole

Number = Annotated[float | None, AfterValidator(finite)]
Epoch = Annotated[dict[Annotated[str, Field(max_length=40)], Number], Field(max_length=20)]
Count = Annotated[int, Field(ge=0, lt=10**15)]


class Outcome(BaseModel):
    """`epochs` and `parameters` are the candidate's own account."""

    failure: str | None = None
    log: str = ""
    scores: dict[str, Number] | None = None
    epochs: list[Epoch] = []
    parameters: Count | None = None
    peak_bytes: int = 0
    seconds: float = 0.0
    machine: str = ""
    sandboxed: bool = True


@dataclass(frozen=True)
class Checkpoint:
    """Weights, as bytes that only a sandbox ever loads, and the training so far."""

    weights: Path

    def recover(self) -> Outcome | None:
        """It has `epochs` once it is finished. Weights that it does not vouch for are deleted."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            note = json.loads(self.weights.with_suffix(".json").read_bytes())
            if note["sha256"] == sha256_file(self.weights):
                return Outcome.model_validate(note["outcome"])
        self.weights.unlink(missing_ok=True)
        return None

    def store(self, chunks: Iterable[bytes]) -> None:
        write_whole(self.weights, chunks)

    def note(self, outcome: Outcome) -> None:
        note = {"sha256": sha256_file(self.weights), "outcome": outcome.model_dump()}
        write_whole(self.weights.with_suffix(".json"), [json.dumps(note).encode()])
