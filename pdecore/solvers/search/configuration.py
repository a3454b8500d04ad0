"""Read a candidate's config.yaml. The data and the length of training are not its to set."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pdecore.errors import PdecoreError, describe_invalid, unknown_name
from pdecore.solver_settings import spelt
from pdecore.solvers.methods import Recipe
from pdecore.solvers.sandbox.task import Choice, Design

OPTIMIZERS = ("Adam", "AdamW", "Adamax", "NAdam", "RAdam", "RMSprop", "Adagrad", "SGD")
# Each with the argument that the harness sets to the number of epochs.
SCHEDULERS = {
    "CosineAnnealingLR": "T_max",
    "OneCycleLR": "total_steps",
    "CosineAnnealingWarmRestarts": None,
    "ExponentialLR": None,
    "LinearLR": None,
    "MultiStepLR": None,
    "PolynomialLR": None,
    "StepLR": None,
}

_OVERWRITTEN = re.compile(
    r"((num|n|max)_)?epochs|checkpoint\w*|(output|save|log)_(dir|path|interval)"
)
_ABOUT_DATA = re.compile(r"data|split|sample|^train_|^val|^test|path|file|gap|stride|resolution")


class _Loader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # A few lines of them can fill any memory.
            raise PdecoreError("YAML aliases are not read; write each value out")
        return super().compose_node(parent, index)


# YAML 1.1 takes 1e-3 for text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)


class _Written(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    model: dict[str, Any] = {}
    seed: int | None = Field(None, ge=0, lt=2**32)
    batch_size: int = Field(4, ge=1, le=4096)
    optimizer: Choice = Choice(name="Adam")
    scheduler: Choice | None = None
    gradient_clip: float | None = Field(None, ge=0)


def read_design(text: str, budget: Recipe) -> Design:
    """`budget` gives the epochs, their length, and the seed where the file names none."""
    try:
        written = _Written.model_validate(_settings(_parse(text)))
    except ValidationError as error:
        faults = (f"{field}: {reason}" for field, reason in describe_invalid(error))
        raise PdecoreError("; ".join(faults)) from None
    if "data" in written.model:
        raise PdecoreError(_fixed("model.data"))
    optimizer = spelt("optimizer", written.optimizer.name, OPTIMIZERS)
    return Design(
        model=written.model,
        recipe=replace(
            budget,
            batch_size=written.batch_size,
            gradient_clip=written.gradient_clip,
            seed=budget.seed if written.seed is None else written.seed,
        ),
        optimizer=Choice(name=optimizer, args=written.optimizer.args),
        scheduler=written.scheduler and _over(budget.epochs, written.scheduler),
    )


def _parse(text: str) -> dict[str, Any]:
    try:
        loaded = yaml.load(text, _Loader)
        content = json.loads(json.dumps(loaded, allow_nan=False, ensure_ascii=False).encode())
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise PdecoreError(f"not YAML{place}: {getattr(error, 'problem', 'bad text')}") from None
    except PdecoreError:
        raise
    except (TypeError, ValueError, AttributeError, LookupError, OverflowError, RecursionError):
        raise PdecoreError("may hold only text, finite numbers, lists and mappings") from None
    if not isinstance(content, dict):
        raise PdecoreError("expected lines of the form `key: value`")
    if _depth(content) > 20:
        raise PdecoreError("is nested more than 20 levels deep")
    return content


def _depth(content: object) -> int:
    level, depth = [content], 0
    while level := [
        item
        for node in level
        if isinstance(node, dict | list)
        for item in (node.values() if isinstance(node, dict) else node)
    ]:
        depth += 1
    return depth


def _settings(content: dict[str, Any]) -> dict[str, Any]:
    """An unknown key is refused: ignored, it would pass for a change that had no effect."""
    known = {}
    for key, value in content.items():
        name = key.strip().lower().replace("-", "_").replace("optimiser", "optimizer")
        if name in _Written.model_fields:
            known[name] = _choice(value) if name in ("optimizer", "scheduler") else value
        elif _OVERWRITTEN.fullmatch(name):
            continue
        elif _ABOUT_DATA.search(name):
            raise PdecoreError(_fixed(key[:60]))
        else:
            raise PdecoreError(unknown_name("key", key[:60], _Written.model_fields))
    return {name: value for name, value in known.items() if value is not None}


def _choice(written: object) -> object:
    """A bare name will do, and arguments may stand beside the name."""
    if isinstance(written, str):
        written = {"name": written}
    if not isinstance(written, dict) or not isinstance(args := written.get("args") or {}, dict):
        return written
    if str(written.get("name", "")).strip().lower() == "none":
        return None
    beside = {key: value for key, value in written.items() if key not in ("name", "args")}
    return {**written, "args": {key: _untupled(value) for key, value in (beside | args).items()}}


def _untupled(value: object) -> object:
    """YAML takes Python's (0.9, 0.95) for text."""
    if isinstance(value, str) and re.fullmatch(r"\([\d.e, -]{1,80}\)", value):
        with suppress(ValueError):
            return [float(part) for part in value[1:-1].split(",")]
    return value


def _over(epochs: int, scheduler: Choice) -> Choice:
    name = spelt("scheduler", scheduler.name, list(SCHEDULERS))
    period, args = SCHEDULERS[name], dict(scheduler.args)
    if period:
        args[period] = epochs
    # PyTorch divides by zero where the warm-up is exactly one step long.
    if name == "OneCycleLR" and args.get("pct_start") == 1 / epochs:
        args["pct_start"] += 1e-6
    return Choice(name=name, args=args)


def _fixed(key: str) -> str:
    return f"the study fixes the data settings, so remove {key!r}"
