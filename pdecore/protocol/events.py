"""What happens in a session. The feedback, the log and every measure derive from these events."""

import re
from dataclasses import dataclass

from pdecore.numerics.arrays import Array
from pdecore.numerics.rows import Rows
from pdecore.protocol.formula import Formula, FormulaError, parse_formula
from pdecore.protocol.replies import Command, Reply

_PLAIN = re.compile(r"(?:[0-9x.+\-*/^() ]|pi|sinh?|cosh?|tanh?|exp|log|sqrt|abs)+")


@dataclass(frozen=True, eq=False)
class Event:
    turn: int
    command: Command


@dataclass(frozen=True, eq=False)
class Refused(Event):
    reason: str


@dataclass(frozen=True, eq=False)
class Measured(Event):
    formula: Formula
    row: Rows

    @property
    def text(self) -> str:
        """The formula as logged. The family rule reads spelling, so plain text stays as written."""
        written = self.command.text.removesuffix(self.command.stray_text).strip()
        plain = _PLAIN.fullmatch(written) and _reads_as(written, self.formula)
        return written if plain else str(self.formula)

    @property
    def moment(self) -> float:
        return float(self.row.moments[0])


@dataclass(frozen=True, eq=False)
class Queried(Measured):
    """The only measurement that is stored for the fit, and the only one that costs."""

    queries_left: int


@dataclass(frozen=True, eq=False)
class Inspected(Measured):
    pass


@dataclass(frozen=True, eq=False)
class Checked(Measured):
    predicted: float


@dataclass(frozen=True, eq=False)
class Evaluated(Event):
    values: Array
    slopes: Array


@dataclass(frozen=True, eq=False)
class Solved(Event):
    estimate: Array
    rows: Rows
    families: dict[str, int]
    change: Array | None
    """The largest change of a coefficient in each field since the solve before."""


@dataclass(frozen=True, eq=False)
class Submitted(Event):
    pass


@dataclass(frozen=True, eq=False)
class Turn:
    number: int
    timestamp: float
    text: str
    reply: Reply
    events: tuple[Event, ...]
    """In the order carried out."""
    feedback: str


def _reads_as(text: str, formula: Formula) -> bool:
    try:
        return parse_formula(text) == formula
    except FormulaError:
        return False
