"""The backbone `mock`: fixed replies that read no result. They are a script, not a model's work.

They take the loop through a crash and its repair, and a reply without files. From the sixth round
on they walk through a table of sizes and learning rates.
"""

import re
from collections.abc import Sequence

from pdecore.providers import Message
from pdecore.solvers.search.texts import text

_WIDTHS, _DEPTHS, _RATES = (16, 24, 32), (2, 3, 4, 6), (0.002, 0.004, 0.008, 0.016, 0.032)
_OTHERWISE = "The script has no reply for this."


def scripted_reply(system: str, messages: Sequence[Message]) -> str:
    role = re.match(r"You are the (\w+)", system)
    number = re.match(r"# Round (\d+)", messages[-1].text)
    if not (role and number):
        return _OTHERWISE
    parts = re.split(r"^=== (.*) ===$", text("script"), flags=re.M)
    replies = dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))
    if (step := int(number[1]) - 6) < 0:
        return replies.get(f"{role[1]} {number[1]}", _OTHERWISE)
    width, depth, rate = (values[step % len(values)] for values in (_WIDTHS, _DEPTHS, _RATES))
    reply = replies.get(f"{role[1]} later", _OTHERWISE)
    for name, value in {"WIDTH": width, "DEPTH": depth, "RATE": rate}.items():
        reply = reply.replace(f"${name}", str(value))
    return reply


def wording() -> list[object]:
    """Part of a search's identity."""
    return [text("script"), _WIDTHS, _DEPTHS, _RATES]
