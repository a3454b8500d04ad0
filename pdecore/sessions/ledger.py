"""Tokens and cost, and what the user is told about them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pdecore.providers import Prices, Usage
from pdecore.sessions.journal import Journal
from pdecore.sessions.replay import UNREAD
from pdecore.sessions.spec import PlannedSession

_ADVICE = {"truncated": "raise max_tokens", "empty": "raise max_tokens or lower reasoning_effort"}

UNMETERED = (
    "the server reports no token counts, so spending_cap cannot be kept; remove the cap, or give a "
    "free model prices: {input: 0, output: 0}"
)


def cap_reached(cost: float, cap: float | None) -> str | None:
    """Why nothing more may be asked, if that is so."""
    if cap is None or cost < cap:
        return None
    return f"the cost of {cost:.4g} has reached spending_cap {cap:g}; raise it to go on"


class Ledger:
    """What the planned sessions have used, in earlier builds too."""

    def __init__(self, plan: Sequence[PlannedSession], journals: Sequence[Journal]) -> None:
        self._usage: dict[tuple[str, Prices | None], Usage] = defaultdict(Usage)
        self._unread: Counter[tuple[str, str]] = Counter()
        self._uncounted: Counter[str] = Counter()
        self._advice: dict[tuple[str, str], str | None] = {}
        for session, journal in zip(plan, journals, strict=True):
            for reply in journal.of_type("reply"):
                usage = Usage(**reply["usage"])
                self.add(session, usage, reply["stop_reason"], reply.get("advice"))

    def add(self, session: PlannedSession, usage: Usage, stop: str, advice: str | None) -> None:
        self._usage[session.alias, session.settings.prices] += usage
        if session.hides_cost(usage, stop):
            self._uncounted[session.alias] += 1
        if stop in UNREAD:
            self._unread[session.alias, stop] += 1
            self._advice[session.alias, stop] = advice or _ADVICE.get(stop)

    @property
    def cost(self) -> float:
        return sum(usage.cost(prices) or 0 for (_, prices), usage in self._usage.items())

    @property
    def tokens(self) -> int:
        return sum(usage.input_tokens + usage.output_tokens for usage in self._usage.values())

    def describe(self) -> Iterator[str]:
        for (alias, prices), usage in self._usage.items():
            cost = "no prices set" if prices is None else f"cost {usage.cost(prices):.4f}"
            tokens = f"{usage.input_tokens:,} input and {usage.output_tokens:,} output tokens"
            yield f"{alias}: {tokens}, {cost}"
        for alias, count in self._uncounted.items():
            yield f"warning: {alias}: replies without token counts, left out above: {count}"
        for (alias, stop), count in self._unread.items():
            advice = self._advice[alias, stop]
            turns = f"{stop} replies, played as turns with no command: {count}"
            yield f"warning: {alias}: {turns}" + (f"; {advice}" if advice else "")
