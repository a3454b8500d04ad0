"""From a candidate's files to its scores, on one dataset, with no training done twice."""

from dataclasses import dataclass
from pathlib import Path

from pdecore.errors import PdecoreError
from pdecore.hashing import sha256_json
from pdecore.solvers.methods import Recipe
from pdecore.solvers.sandbox.outcome import Outcome
from pdecore.solvers.sandbox.runner import Runner
from pdecore.solvers.sandbox.task import Design
from pdecore.solvers.search.candidate import MAX_FILE_CHARACTERS, Files
from pdecore.solvers.search.configuration import read_design
from pdecore.solvers.search.entries import Test, Trial


@dataclass(frozen=True)
class Bench:
    runner: Runner
    budget: Recipe

    def trial(self, number: int, attempt: int, files: Files) -> Trial:
        """The `attempt`-th candidate of round `number`."""
        trial = Trial(round=number, files=dict(files), data_sha256=self.runner.source.sha256)
        try:
            design = self._design(files)
        except PdecoreError as error:
            trial.refusal = str(error)[:600]
            return trial
        weights = self._weights(trial, attempt)
        trial.training = self.runner.train(files, design, weights)
        if not trial.training.failure:
            trial.validation = self.runner.score(files, design, weights, "validation")
        return trial

    def test(self, trial: Trial, attempt: int) -> Test:
        """The weights that were validated. If they are gone, the same training makes them anew."""
        design, weights = self._design(trial.files), self._weights(trial, attempt)
        finished = self.runner.train(trial.files, design, weights)
        if finished.failure:
            outcome = Outcome(failure=f"training it again failed: {finished.failure}")
        else:
            outcome = self.runner.score(trial.files, design, weights, "test")
        return Test(
            round=trial.round,
            outcome=outcome,
            retraining=None if finished == trial.training else finished,
            data_sha256=self.runner.source.sha256,
        )

    def _design(self, files: Files) -> Design:
        for name, text in files.items():
            if len(text) > MAX_FILE_CHARACTERS:
                raise PdecoreError(f"{name}: is longer than {MAX_FILE_CHARACTERS:,} characters")
        try:
            return read_design(files["config.yaml"], self.budget)
        except PdecoreError as error:
            raise PdecoreError(f"config.yaml: {error}") from None

    def _weights(self, trial: Trial, attempt: int) -> Path:
        digest = sha256_json([trial.files, self.runner.source.sha256])[:12]
        return self.runner.folder / f"{trial.round}-{attempt}-{digest}.pt"
