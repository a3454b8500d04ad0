"""A session whose replies come from another harness, under the rules of our own runner."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from pydantic import ValidationError

from pdecore.errors import PdecoreError, describe_invalid
from pdecore.numerics.difficulties import SUCCESS_THRESHOLD
from pdecore.numerics.tasks import make_task
from pdecore.protocol.session import Session
from pdecore.providers.texts import encodable, join_lines, split_thinking
from pdecore.providers.types import StopReason
from pdecore.sessions.replay import UNREAD, Log
from pdecore.sessions.settings import MAX_SESSIONS, StudySettings


@dataclass(frozen=True)
class Problem:
    difficulty: str
    seed: int
    condition: str
    engine: str
    max_queries: int | None
    max_turns: int | None
    min_queries: int | None

    @property
    def name(self) -> str:
        return f"{self.difficulty}_s{self.seed}_{self.condition}"


def list_problems(**written: object) -> list[Problem]:
    """The keys are the config's, in any form that it accepts. None stands for the default."""
    try:
        study = StudySettings.model_validate(written)
    except ValidationError as error:
        faults = (": ".join(filter(None, fault)) for fault in describe_invalid(error))
        raise PdecoreError("; ".join(faults)) from None
    count = len(study.difficulties) * len(study.seeds) * len(study.conditions)
    if count > MAX_SESSIONS:
        raise PdecoreError(f"{count:,} sessions are past the limit of {MAX_SESSIONS:,}")
    shared = (study.engine, study.max_queries, study.max_turns, study.min_queries)
    chosen = product(study.difficulties, study.seeds, study.conditions)
    return [Problem(level, seed, condition, *shared) for level, seed, condition in chosen]


class HostedSession:
    def __init__(self, problem: Problem, player: dict[str, Any] | None = None) -> None:
        self.session = Session(
            make_task(problem.difficulty, problem.seed),
            problem.engine,
            condition=problem.condition,
            max_queries=problem.max_queries,
            max_turns=problem.max_turns,
            min_queries=problem.min_queries,
            player=player,
        )
        self._turns: list[dict[str, Any]] = []

    def play(self, text: str, stop_reason: StopReason = "complete", reasoning: str = "") -> str:
        """Play one reply and return the feedback. Only a finished answer is read."""
        answer, thoughts = split_thinking(encodable(text))
        if stop_reason == "complete" and not answer.strip():
            stop_reason = "empty"
        notice = UNREAD.get(stop_reason)
        feedback = self.session.step("" if notice else answer)
        if notice:
            feedback = f"{notice}\n\n{feedback}"
        reasoning = join_lines(encodable(reasoning), thoughts)
        reply = {"text": answer, "reasoning": reasoning, "stop_reason": stop_reason}
        self._turns.append({"feedback": feedback, "provider": reply})
        return feedback

    def log(self) -> Log:
        log = self.session.log()
        for turn, hosted in zip(log["turns"], self._turns, strict=True):
            turn |= hosted
        unread = sum(turn["provider"]["stop_reason"] in UNREAD for turn in self._turns)
        return log | {"usage": {"unread_replies": unread}}


def total_error(log: Log) -> float | None:
    """The score E of a finished session, or None if it ended with no solve."""
    error: float | None = log["results"].get("coefficient_errors", {}).get("total")
    return error


def succeeded(log: Log) -> bool:
    error = total_error(log)
    return error is not None and error < SUCCESS_THRESHOLD
