"""The run logs inside a log of the Inspect AI task. Inspect itself is not needed.

The solver leaves a finished session's log in its sample's store. Inspect's own records say who
played, with which settings and at what cost.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError

from pdecore.archive.findings import Findings

TASK_MARK = {"benchmark": "pdecore"}
LOG_KEY = "pdecore:log"
STOPPED_KEY = "pdecore:stopped"
HEADERS = ("header.json", "_journal/start.json")
"""Members of a .eval file. An evaluation that was killed has only the second."""

_SETTINGS = ("temperature", "reasoning_effort", "max_tokens")

Json = dict[str, Any]


class _Spec(BaseModel):
    model: str
    metadata: Json | None = None
    model_generate_config: Json = {}


class _Plan(BaseModel):
    config: Json = {}


class _Header(BaseModel):
    eval: _Spec
    plan: _Plan = _Plan()


class _Usage(BaseModel):
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    input_tokens_cache_read: NonNegativeInt | None = None
    input_tokens_cache_write: NonNegativeInt | None = None
    reasoning_tokens: NonNegativeInt | None = None
    total_cost: float | None = None


class _Sample(BaseModel):
    epoch: PositiveInt
    store: Json = {}
    model_usage: dict[str, _Usage] = {}
    error: Json | None = None
    limit: Json | None = None
    invalidation: Json | None = None


class _StoredLog(BaseModel):
    config: Json
    usage: Json = {}


def is_inspect_log(content: object) -> bool:
    spec = content.get("eval") if isinstance(content, dict) else None
    return isinstance(spec, dict) and "task" in spec


def inline_samples(content: Json, origin: str) -> Iterator[tuple[str, object]]:
    """The samples of a log in Inspect's .json format, each with its origin."""
    samples = content.get("samples")
    for index, sample in enumerate(samples if isinstance(samples, list) else ()):
        yield f"{origin}/samples[{index}]", sample


def run_logs(
    header: object, origin: str, samples: Iterable[tuple[str, object]], findings: Findings
) -> Iterator[tuple[str, Json]]:
    """The origin and the run log of each sample that was played to its end."""
    try:
        head = _Header.model_validate(header)
    except ValidationError as error:
        findings.schema_faults(origin, error)
        return
    if not TASK_MARK.items() <= (head.eval.metadata or {}).items():
        findings.note(origin, "", "skipped: an Inspect log of another task")
        return
    player = _player(head)
    for place, written in samples:
        try:
            sample = _Sample.model_validate(written)
            if reason := _why_no_result(sample):
                findings.note(place, "", f"skipped: {reason}, so it is not a result")
                continue
            stored = _StoredLog.model_validate(sample.store[LOG_KEY])
        except ValidationError as error:
            findings.schema_faults(place, error)
            continue
        config = stored.config | player | {"repeat": sample.epoch}
        usage = stored.usage | _usage(list(sample.model_usage.values()))
        yield place, sample.store[LOG_KEY] | {"config": config, "usage": usage}


def _player(header: _Header) -> Json:
    """As in Inspect, the evaluation's settings win over the model's own."""
    model = header.eval.model
    provider = model.partition("/")[0]
    layers = (header.plan.config, header.eval.model_generate_config)
    settings = {
        name: next((layer[name] for layer in layers if layer.get(name) is not None), None)
        for name in _SETTINGS
    }
    return {"model": model, "provider": "mock" if provider == "mockllm" else provider, **settings}


def _why_no_result(sample: _Sample) -> str | None:
    if sample.error is not None:
        return "the sample ended in an error"
    if sample.limit is not None:
        return f"the sample hit Inspect's {sample.limit.get('type')} limit"
    if sample.invalidation is not None:
        return "the sample was marked invalid"
    if LOG_KEY not in sample.store:
        return str(sample.store.get(STOPPED_KEY, "the session did not finish"))
    return None


def _usage(models: list[_Usage]) -> Json:
    """Inspect counts cached tokens apart from the input, and this project within it."""

    def total(name: str) -> Any:
        return sum(getattr(usage, name) or 0 for usage in models)

    cached = total("input_tokens_cache_read")
    priced = bool(models) and all(usage.total_cost is not None for usage in models)
    return {
        "input_tokens": total("input_tokens") + cached + total("input_tokens_cache_write"),
        "output_tokens": total("output_tokens"),
        "reasoning_tokens": total("reasoning_tokens"),
        "cached_tokens": cached,
        "cost": total("total_cost") if priced else None,
    }
