"""The prompts and the starter, which are kept as Markdown in `wording/`."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("wording")


@cache
def text(name: str) -> str:
    return (FOLDER / f"{name}.md").read_text(encoding="utf-8").strip()
