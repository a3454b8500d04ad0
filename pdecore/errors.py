"""Errors that are meant for the user to read."""

import reprlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class PdecoreError(ValueError):
    """Bad input. The message names the cause and is shown without a traceback."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and what was probably meant."""
    choices = list(known)
    close = get_close_matches(str(name).lower(), choices, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
    return f"unknown {kind} {name!r}; {hint}"


def describe_invalid(error: "ValidationError") -> Iterator[tuple[str, str]]:
    """The field, such as `solves[0].turn`, and the reason of each fault that a schema found."""
    for fault in error.errors(include_url=False):
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])
        if fault["type"] == "missing":
            reason = "is missing"
        elif fault["type"] == "value_error":
            reason = str(fault["ctx"]["error"])
        else:
            expected = fault["msg"].removeprefix("Input ").partition(" or instance of")[0]
            reason = f"{expected}, not {reprlib.repr(fault['input'])}"
        yield "".join(steps).lstrip("."), reason


@contextmanager
def exit_on_error(log: str | None = None) -> Iterator[None]:
    """Turn a `PdecoreError` into its message, on the terminal and in `log`, and exit status 1."""
    try:
        yield
    except PdecoreError as error:
        if log is not None:
            Path(log).write_text(f"{error}\n", encoding="utf-8", errors="backslashreplace")
        sys.exit(f"error: {error}")
