"""All that an agent can do in one round. An agent is a function from a `Lab` to a `Report`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import NamedTuple

from pdecore.errors import PdecoreError, unknown_name
from pdecore.providers import Attempt, Completion
from pdecore.solvers.data.info import DatasetInfo
from pdecore.solvers.search.brief import Brief
from pdecore.solvers.search.candidate import FILE_NAMES, Files
from pdecore.solvers.search.entries import Answer, Request, Round, SearchRecord, Trial

# The answer to a prompt that was too long, under `full_context: submit`.
CONTEXT_FULL = Completion("", stop_reason="other", advice="the prompt did not fit the context")


class Report(NamedTuple):
    """A round's idea, for the history. `failure` says why the agent gave up, if it did."""

    strategy: str
    failure: str | None = None


Ask = Callable[[str, str, Callable[[Attempt], None]], Completion]
Train = Callable[[int, int, Files], Trial]


class Lab:
    """A resumed round is played from its start, and what is on record is handed back unpaid.

    So an agent must act the same whenever it is given the same answers.
    """

    def __init__(
        self,
        record: SearchRecord,
        *,
        brief: Brief,
        info: DatasetInfo,
        retries: int,
        repeat: int,
        ask: Ask,
        train: Train,
    ) -> None:
        self.brief, self.info, self.retries, self.repeat = brief, info, retries, repeat
        self.history: Sequence[Round] = record.rounds()
        self.number = len(self.history) + 1
        self.files: Files = dict(record.files_after(self.history))
        self._start = dict(self.files)
        self._record, self._ask, self._train = record, ask, train
        self._turn = sum(request.round < self.number for request in record.all(Request))
        self._trials = 0

    def ask(self, role: str, system: str, prompt: str) -> Completion:
        """The backbone's reply. `role` names the call in the record."""
        self._turn += 1
        record, turn = self._record, self._turn
        request = Request(round=self.number, turn=turn, role=role, system=system, prompt=prompt)
        if (earlier := record.first(Request, turn=turn)) is None:
            record.add(request)
        elif earlier != request:
            raise self._strayed(f"its {role} prompt")
        if not record.all(Answer, turn=turn):

            def note(attempt: Attempt) -> None:
                record.journal.append("attempt", turn=turn, **asdict(attempt))

            record.add(Answer(turn=turn, completion=self._ask(system, prompt, note)))
        return record.all(Answer, turn=turn)[0].completion

    def train(self, files: Files) -> Trial:
        """Train and validate `self.files` with these in their place, up to 1 + `retries` times."""
        for name, text in files.items():
            if name not in FILE_NAMES:
                raise PdecoreError(unknown_name("file", name, FILE_NAMES))
            if not isinstance(text, str):
                raise PdecoreError(f"{name} should be text, not {type(text).__name__}")
        if self._trials > self.retries:
            raise PdecoreError(f"a round may train {self.retries + 1} times; raise `retries`")
        self._trials += 1
        whole = {**self._start, **files}
        if len(self._record.all(Trial, round=self.number)) < self._trials:
            self._record.add(self._train(self.number, self._trials, whole))
        trial = self._record.all(Trial, round=self.number)[self._trials - 1]
        if trial.files != whole:
            raise self._strayed("its candidate")
        return trial

    def _strayed(self, what: str) -> PdecoreError:
        return PdecoreError(
            f"{self._record.journal.path} cannot be resumed: in round {self.number}, {what} "
            "differs from the record; use the agent that began it, or move it away to search anew"
        )


Agent = Callable[[Lab], Report]
