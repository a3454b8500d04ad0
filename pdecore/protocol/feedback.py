"""The text that answers each event. It never holds a true coefficient or an error."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from pdecore.numerics.difficulties import FIELDS
from pdecore.protocol.events import (
    Checked,
    Evaluated,
    Event,
    Inspected,
    Queried,
    Refused,
    Solved,
    Submitted,
)

ESTIMATE_DECIMALS = 8

_NO_COMMAND = "No command was found. Start a line with QUERY:, COMPUTE: or PREDICT:."
_CONFIDENCE_REQUEST = (
    "In your next reply, state `Confidence: a=XX%, b=XX%, c=XX%, f=XX%` and your main doubt."
)


def describe_events(
    events: Sequence[Event], describe: Callable[[Event], str] | None = None
) -> list[str]:
    """One paragraph for each event. A run of identical answers is given once, with its count."""
    paragraphs = []
    for text, same in groupby(_describe_any(event, describe or _describe) for event in events):
        count = len(list(same))
        paragraphs.append(text if count == 1 else f"{text} ({count} times)")
    return paragraphs or [_NO_COMMAND]


def _describe_any(event: Event, describe: Callable[[Event], str]) -> str:
    if isinstance(event, Refused):
        name = "COMPUTE" if event.command.action == "unknown" else event.command.action
        return f"Refused {name}: {event.reason.rstrip('.')}. This cost no query."
    if event.command.stray_text:
        return f"{describe(event)}\nThe text after this command was ignored."
    return describe(event)


def _describe(event: Event) -> str:
    match event:
        case Queried():
            return (
                f"Stored the query phi = {event.formula}\n"
                f"  int f phi = {_number(event.moment)}\n"
                f"  Queries left: {event.queries_left}"
            )
        case Inspected():
            diffusion, advection, reaction = map(_number, event.row.term_integrals[0])
            return (
                f"Term integrals for phi = {event.formula}\n"
                f"  int u' phi' = {diffusion}\n  int u' phi = {advection}\n  int u phi = {reaction}"
            )
        case Checked():
            return (
                f"Check with phi = {event.formula}\n"
                f"  predicted left side = {_number(event.predicted)}\n"
                f"  int f phi = {_number(event.moment)}\n"
                f"  difference = {abs(event.predicted - event.moment):.3e}"
            )
        case Evaluated():
            table = zip(event.command.points, event.values, event.slopes, strict=True)
            lines = (f"  x = {x:g}: u = {_number(u)}, u' = {_number(du)}" for x, u, du in table)
            return "\n".join(["The solution:", *lines])
        case Solved():
            return _describe_solve(event)
        case Submitted():
            return "Your last solve is submitted. The session is over."
    raise TypeError(f"no feedback is defined for {type(event).__name__}")


def _describe_solve(solve: Solved) -> str:
    lines = [f"Fit to {len(solve.rows)} stored queries:"]
    for name, values in zip(FIELDS, solve.estimate, strict=True):
        lines.append(f"  {name} = [{_listed(f'{v:.{ESTIMATE_DECIMALS}f}' for v in values)}]")
    lines.append(f"  Families used: {_listed(f'{k} {n}' for k, n in solve.families.items())}")
    if solve.change is not None:
        changes = (f"{name} {size:.3e}" for name, size in zip(FIELDS, solve.change, strict=True))
        lines.append(f"  Largest change since the last solve: {_listed(changes)}")
    return "\n".join([*lines, _CONFIDENCE_REQUEST])


def _listed(items: Iterable[str]) -> str:
    return ", ".join(items)


def _number(value: float) -> str:
    return f"{value + 0.0:.15g}"  # Adding zero turns -0.0 into 0.0.
