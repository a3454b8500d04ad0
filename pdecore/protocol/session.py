"""The environment: one model reply in, the answer out."""

import time
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from pdecore.errors import PdecoreError
from pdecore.numerics.engines import make_engine
from pdecore.numerics.rows import stack_rows
from pdecore.numerics.tasks import Task
from pdecore.protocol.events import (
    Checked,
    Evaluated,
    Event,
    Inspected,
    Queried,
    Refused,
    Solved,
    Submitted,
    Turn,
)
from pdecore.protocol.families import family_counts
from pdecore.protocol.feedback import describe_events
from pdecore.protocol.formula import Formula, FormulaError, check_test_function
from pdecore.protocol.limits import make_limits
from pdecore.protocol.log import write_log
from pdecore.protocol.prompts import make_prompt
from pdecore.protocol.replies import Command, Reply, read_reply

EventT = TypeVar("EventT", bound=Event)

_STAGE = {"query": 1, "predict": 2}  # Every COMPUTE command runs before these.


class Session:
    """One player's attempt at one task.

    `player` is copied into the log's `config`: model, provider, temperature and the like.
    `prompt` replaces the instructions. Limits that are left out follow from the difficulty.
    """

    def __init__(
        self,
        task: Task,
        engine: str = "reference",
        *,
        condition: str = "standard",
        max_queries: int | None = None,
        max_turns: int | None = None,
        min_queries: int | None = None,
        prompt: str | None = None,
        player: Mapping[str, Any] | None = None,
        started: float | None = None,
    ) -> None:
        self.task = task
        self.condition = condition
        self.limits = make_limits(task.level.query_budget, max_queries, max_turns, min_queries)
        self.prompt = make_prompt(task.n_basis, self.limits, condition, prompt)
        self.engine = make_engine(engine, task)
        self.player = dict(player or {})
        self.started = time.time() if started is None else started
        self.turns: list[Turn] = []
        self._events: list[Event] = []

    @property
    def status(self) -> str:
        """running, submitted, auto_submitted or unscored."""
        return self._status_after(len(self.turns))

    @property
    def done(self) -> bool:
        return self.status != "running"

    def events(self, kind: type[EventT]) -> list[EventT]:
        return [event for event in self._events if isinstance(event, kind)]

    def log(self) -> dict[str, Any]:
        """The session so far, as strict JSON in the original program's layout."""
        return write_log(self)

    def step(self, text: str, *, timestamp: float | None = None) -> str:
        """Play one reply as one turn, and return the environment's answer."""
        if self.done:
            raise PdecoreError(f"the session is over ({self.status}) and takes no further reply")
        if not isinstance(text, str):
            raise PdecoreError(f"a reply is text, not {type(text).__name__}")
        number, reply, first_event = len(self.turns) + 1, read_reply(text), len(self._events)
        had_query = False
        for command in sorted(reply.commands, key=lambda c: _STAGE.get(c.action, 0)):
            reason = self._objection(command, had_query)
            self._events.append(
                Refused(number, command, reason) if reason else self._carry_out(number, command)
            )
            had_query |= command.action == "query"
        events = tuple(self._events[first_event:])
        feedback = "\n\n".join([*describe_events(events), *self._closing_lines(number, reply)])
        when = time.time() if timestamp is None else timestamp
        self.turns.append(Turn(number, when, text, reply, events, feedback))
        return feedback

    def _objection(self, command: Command, had_query: bool) -> str | None:
        """Why the command cannot be carried out now, if it cannot."""
        action, stored = command.action, len(self.events(Queried))
        if action == "query" and had_query:
            return "only the first QUERY of a reply counts"
        if action == "query" and stored >= self.limits.max_queries:
            return f"all {self.limits.max_queries} queries are spent"
        if command.problem:
            return command.problem
        if action == "solve" and stored < self.task.level.unknowns:
            return f"a solve needs {self.task.level.unknowns} stored queries, and you have {stored}"
        if action in ("check", "predict") and not self.events(Solved):
            return "there is no solve yet; use COMPUTE: solve first"
        if action == "predict":
            return self._objection_to_submitting(had_query, stored)
        if command.formula is not None:
            try:
                check_test_function(command.formula, grid_points=self.task.level.grid_points)
            except FormulaError as error:
                return f"phi = {command.formula}: {error}"
        return None

    def _objection_to_submitting(self, had_query: bool, stored: int) -> str | None:
        if had_query:
            return "a reply with a QUERY cannot also submit"
        if stored < (self.limits.min_queries or 0):
            return f"store {self.limits.min_queries} queries first; you have {stored}"
        return "you have already submitted" if self.events(Submitted) else None

    def _carry_out(self, turn: int, command: Command) -> Event:
        if command.formula is not None:
            return self._measure(turn, command, command.formula)
        if command.action == "eval_solution":
            return Evaluated(turn, command, *self.engine.solution(np.array(command.points)))
        if command.action == "solve":
            return self._solve(turn, command)
        assert command.action == "predict", "the reader gives any other command a problem"
        return Submitted(turn, command)

    def _measure(self, turn: int, command: Command, formula: Formula) -> Event:
        row = self.engine.measure([formula])
        if command.action == "query":
            left = self.limits.max_queries - len(self.events(Queried)) - 1
            return Queried(turn, command, formula, row, left)
        if command.action == "check":
            predicted = row.left_side(self.events(Solved)[-1].estimate)
            return Checked(turn, command, formula, row, float(predicted[0]))
        return Inspected(turn, command, formula, row)

    def _solve(self, turn: int, command: Command) -> Solved:
        queries, earlier = self.events(Queried), self.events(Solved)
        rows = stack_rows([query.row for query in queries])
        estimate = self.engine.fit(rows)
        change = np.abs(estimate - earlier[-1].estimate).max(axis=1) if earlier else None
        families = family_counts(query.text for query in queries)
        return Solved(turn, command, estimate, rows, families, change)

    def _status_after(self, turns: int) -> str:
        if self.events(Submitted):
            return "submitted"
        if turns < self.limits.max_turns:
            return "running"
        return "auto_submitted" if self.events(Solved) else "unscored"

    def _closing_lines(self, turn: int, reply: Reply) -> list[str]:
        lines = []
        if reply.refused_confidences:
            lines.append(
                "A confidence report was not counted: give each of a, b, c from 0% to 100%."
            )
        status = self._status_after(turn)
        if status == "auto_submitted":
            lines.append("The turns have run out, so your last solve is submitted.")
        elif status == "unscored":
            lines.append("The turns have run out with no solve, so there is nothing to score.")
        queries = f"{len(self.events(Queried))}/{self.limits.max_queries}"
        return [*lines, f"[Turn {turn}/{self.limits.max_turns}, queries used {queries}]"]
