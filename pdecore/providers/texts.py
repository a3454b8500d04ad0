"""Make text fit to send and to store, and part a reply from the reasoning written into it."""

import re
from collections.abc import Sequence

from pdecore.providers.types import Message

EMPTY_TURN = "(no reply)"
_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry but UTF-8 cannot. All else is kept."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def sendable(messages: Sequence[Message]) -> list[Message]:
    """Providers answer 400 to a history with a blank turn in it."""
    return [Message(m.role, encodable(m.text) if m.text.strip() else EMPTY_TURN) for m in messages]


def split_thinking(text: str) -> tuple[str, str]:
    """The answer and the reasoning of a reply that may hold <think> tags.

    A block may lack its end (the reply was cut off) or its start (the chat template wrote it).
    """
    first, *rest = _THINK_TAG.split(text)
    if not rest:
        return text, ""
    answer: list[str] = []
    thoughts: list[str] = []
    (thoughts if rest[0] == "/" else answer).append(first)
    for slash, piece in zip(rest[::2], rest[1::2], strict=True):
        (answer if slash else thoughts).append(piece)
    return join_lines(*answer), join_lines(*thoughts)


def join_lines(*pieces: str) -> str:
    return "\n".join(piece.strip() for piece in pieces if piece.strip())
