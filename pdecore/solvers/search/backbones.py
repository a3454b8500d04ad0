"""Who answers an agent's prompts, and what that may cost."""

import threading
from collections.abc import Callable, Mapping
from functools import cache, partial

from pdecore.errors import PdecoreError
from pdecore.providers import (
    Attempt,
    CancelledError,
    Completion,
    ContextTooLongError,
    Message,
    Usage,
    make_provider,
)
from pdecore.sessions.agents import AgentError, blame, load_agent, load_function
from pdecore.sessions.ledger import UNMETERED, cap_reached
from pdecore.sessions.players import FunctionPlayer, Player
from pdecore.sessions.settings import FullContext
from pdecore.sessions.spec import hides_cost
from pdecore.solvers.search import random_search, team
from pdecore.solvers.search.entries import Answer, SearchRecord
from pdecore.solvers.search.lab import CONTEXT_FULL, Agent, Ask, Lab, Report
from pdecore.solvers.search.plan import Search
from pdecore.solvers.search.script import scripted_reply


class Purse:
    """What the configured searches have cost, in earlier builds too."""

    def __init__(self, cap: float | None, records: Mapping[Search, SearchRecord]) -> None:
        self._cap, self._lock = cap, threading.Lock()
        self._usage = {search: record.usage for search, record in records.items()}
        self._unmetered: set[str] = set()
        for search, record in records.items():
            for answer in record.all(Answer)[-1:]:
                self._check_metered(search, answer.completion)

    @property
    def cost(self) -> float:
        with self._lock:
            return sum(u.cost(s.model.prices) or 0 for s, u in self._usage.items() if s.model)

    def allow(self, search: Search) -> None:
        if self._cap is None or not (search.model and search.model.is_served):
            return
        if search.alias in self._unmetered:
            raise PdecoreError(UNMETERED)
        if cause := cap_reached(self.cost, self._cap):
            raise PdecoreError(cause)

    def add(self, search: Search, reply: Completion) -> None:
        with self._lock:
            self._usage[search] = self._usage.get(search, Usage()) + reply.usage
            self._check_metered(search, reply)

    def _check_metered(self, search: Search, reply: Completion) -> None:
        if (
            reply != CONTEXT_FULL
            and search.model
            and hides_cost(search.model, reply.usage, reply.stop_reason)
        ):
            self._unmetered.add(search.alias)


def connect(
    search: Search,
    purse: Purse,
    cancelled: threading.Event,
    say: Callable[[str], None],
    full_context: FullContext,
) -> Ask:
    """No provider is made until a prompt has no answer on record."""
    player = cache(partial(_player, search))

    def ask(system: str, prompt: str, note: Callable[[Attempt], None]) -> Completion:
        if cancelled.is_set():
            raise CancelledError("stopped")
        purse.allow(search)

        def on_attempt(attempt: Attempt) -> None:
            note(attempt)
            if attempt.wait:
                say(f"no reply ({attempt.outcome.replace('_', ' ')}); trying again")

        messages = [Message("user", prompt)]
        try:
            reply = player().complete(system, messages, on_attempt=on_attempt, cancelled=cancelled)
        except ContextTooLongError as error:
            if full_context == "submit":
                return CONTEXT_FULL
            raise ContextTooLongError(
                f"{error}; give the server a longer context, or set full_context: submit to count "
                "such a round as failed"
            ) from None
        purse.add(search, reply)
        return reply

    return ask


def agent_of(search: Search) -> Agent:
    if search.model is None:
        return partial(random_search.play_round, search.settings.scale)
    if (name := search.agent) is None:
        return team.play_round
    function = load_function(name)

    def play(lab: Lab) -> Report:
        try:
            report = function(lab)
        except PdecoreError:
            raise
        except (Exception, SystemExit) as error:
            raise blame(name, error) from None
        if not isinstance(report, Report):
            raise AgentError(f"{name} returned {type(report).__name__}, not a Report")
        return report

    return play


def _player(search: Search) -> Player:
    assert search.model, "the control asks nothing"
    if search.model.is_served:
        return make_provider(search.model)
    function = search.model.function
    return FunctionPlayer(load_agent(function) if function else scripted_reply)
