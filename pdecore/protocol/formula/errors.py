"""The reason why a formula is refused."""

from pdecore.errors import PdecoreError


class FormulaError(PdecoreError):
    """A refused formula. The message is one short line, fit to show a model."""


def quote(text: str, limit: int = 40) -> str:
    """Quote the start of someone's text on one line."""
    shown = "".join(char if char.isprintable() else " " for char in text.strip()[: limit + 1])
    return f"'{shown[:limit]}...'" if len(shown) > limit else f"'{shown}'"
