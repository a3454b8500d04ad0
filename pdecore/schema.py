"""Building blocks for schemas of what users write: forgiving in form, strict in meaning."""

import re
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from pdecore.errors import PdecoreError, unknown_name
from pdecore.numerics.difficulties import difficulty_name

MAX_SEEDS = 100_000


def parse_seeds(value: object) -> list[int]:
    """Seeds from a number, a list, or text such as "42 137" or "1-10"; each counts once."""
    seeds: dict[int, None] = {}
    for item in as_list(value):
        for word in re.sub(r"\s*[-–]\s*", "-", str(item)).replace(",", " ").split():
            match = re.fullmatch(r"(\d{1,30})(?:-(\d{1,30}))?", word)
            if not match or int(match[1]) > int(match[2] or match[1]):
                raise PdecoreError(f"{word!r} is neither a seed from 0 up nor a range such as 1-10")
            first, last = int(match[1]), int(match[2] or match[1])
            if len(seeds) + last - first >= MAX_SEEDS:
                raise PdecoreError(f"holds more than the limit of {MAX_SEEDS:,} seeds")
            seeds.update(dict.fromkeys(range(first, last + 1)))
    if not seeds:
        raise PdecoreError("names no seed")
    return list(seeds)


def as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _distinct(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


OneOrMany = BeforeValidator(as_list)
Distinct = AfterValidator(_distinct)
AnyCase = BeforeValidator(lower)
Seeds = Annotated[list[int], BeforeValidator(parse_seeds)]
DifficultyName = Annotated[str, AfterValidator(difficulty_name)]
Difficulties = Annotated[list[DifficultyName], OneOrMany, Distinct, Field(min_length=1)]


class Section(BaseModel):
    """Keys are read in any letter case, and an empty one means its default.

    A key that resembles a known one is a misspelling and is refused. Any other is ignored aloud.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, written: object) -> object:
        if not isinstance(written, Mapping):
            return written
        known = {}
        for key, value in written.items():
            name = str(key).strip().lower().replace("-", "_")
            if name in cls.model_fields:
                # The command line's keys come after the file's, so the later spelling wins.
                known[name] = value
            elif get_close_matches(name, cls.model_fields, cutoff=0.75):
                raise PdecoreError(unknown_name("key", key, cls.model_fields))
            else:
                print(f"config: ignoring the unknown key {key!r}", file=sys.stderr)
        return {name: value for name, value in known.items() if value is not None}
