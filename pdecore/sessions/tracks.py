"""The games that a session can be of. A new track adds a `Game` and its entry in `TRACKS`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

from pdecore.numerics.difficulties import DIFFICULTIES
from pdecore.numerics.tasks import make_task
from pdecore.protocol.events import Measured, Refused
from pdecore.protocol.prompts import Prompt
from pdecore.protocol.session import Session
from pdecore.sessions.spec import PlannedSession


class Game(Protocol):
    """Deterministic: the same replies give the same state, which is how a session resumes."""

    prompt: Prompt

    @property
    def done(self) -> bool: ...
    def step(self, text: str, *, timestamp: float | None = None) -> str: ...
    def log(self) -> dict[str, Any]: ...

    def carried_out(self) -> list[str]:
        """The commands of the last turn that took effect."""

    def final_log(self) -> dict[str, Any]:
        """The log of a game that gets no further turn, whether or not it is done."""


class ClassicGame(Session):
    def __init__(self, planned: PlannedSession, started: float | None = None) -> None:
        spec = planned.spec
        usual_budget = spec.max_queries == DIFFICULTIES[spec.difficulty].query_budget
        super().__init__(
            make_task(spec.difficulty, spec.seed),
            spec.engine,
            condition=spec.condition,
            max_queries=None if usual_budget else spec.max_queries,
            max_turns=spec.max_turns,
            min_queries=spec.min_queries,
            prompt=planned.template,
            started=started,
        )

    def carried_out(self) -> list[str]:
        return [
            f"{event.command.action} {event.formula if isinstance(event, Measured) else ''}".strip()
            for event in self.turns[-1].events
            if not isinstance(event, Refused)
        ]

    def final_log(self) -> dict[str, Any]:
        if self.done:
            return self.log()
        allowed, self.limits = self.limits, replace(self.limits, max_turns=len(self.turns))
        log = self.log()
        log["config"]["max_turns"] = allowed.max_turns
        return log


TRACKS: dict[str, Callable[[PlannedSession, float | None], Game]] = {"classic": ClassicGame}
