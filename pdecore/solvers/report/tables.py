"""The study's tables. Skill is 1 - RMSE / (the RMSE of copying the input)."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

import pandas as pd
from scipy.special import stdtrit

from pdecore.solvers.methods import COPY

Row = dict[str, Any]

_KEYS = ("dataset", "scale", "method")
_SCORE_COLUMNS = [*_KEYS, "metric", "value", "replicate", "note", "published"]
_COSTS = ("parameters", "cpu_seconds", "wall_seconds", "peak_bytes", "machine")
_JOB_COLUMNS = [*_KEYS, "job", "replicate", "learning_rate", "validation_rmse", *_COSTS]


def tabulate(study: Mapping[str, Any], published: pd.DataFrame) -> dict[str, pd.DataFrame]:
    pairs = study["pairs"]
    copied = {p["dataset"]: p["tests"][0]["scores"]["rmse"] for p in pairs if p["method"] == COPY}
    theirs = {
        (row["dataset"], row["best_baseline"], "rmse"): row["best_baseline_rmse"]
        for row in published.to_dict("records")
    }
    scores = [
        row | {"published": theirs.get((row["dataset"], row["method"], row["metric"]))}
        for pair in pairs
        for row in _scores(pair, copied[pair["dataset"]])
    ]
    return {
        "solvers": pd.DataFrame(scores, columns=_SCORE_COLUMNS).astype({"replicate": "Int64"}),
        "solver_summary": pd.DataFrame([_summary(p, copied[p["dataset"]]) for p in pairs]),
        "solver_jobs": pd.DataFrame([j for p in pairs for j in _jobs(p)], columns=_JOB_COLUMNS),
    }


def mean_interval(values: Sequence[float]) -> tuple[float, float, float]:
    """The mean and its 95% Student interval. One value has no interval."""
    mean, count = fmean(values), len(values)
    if count < 2:
        return mean, math.nan, math.nan
    reach = float(stdtrit(count - 1, 0.975)) * stdev(values) / math.sqrt(count)
    return mean, mean - reach, mean + reach


def skill(rmse: float | None, copied: float | None) -> float:
    return 1 - rmse / copied if rmse is not None and copied else math.nan


def _named(pair: Row) -> Row:
    return {key: pair[key] for key in _KEYS}


def _scores(pair: Row, copied: float) -> Iterator[Row]:
    if pair["dash"]:
        yield _named(pair) | {"metric": "rmse", "note": pair["dash"]}
    for test in pair["tests"]:
        rmse = test["scores"]["rmse"]
        note = "diverged" if rmse is None else None
        for metric, value in (test["scores"] | {"skill": skill(rmse, copied)}).items():
            found = {"metric": metric, "value": value, "replicate": test["replicate"], "note": note}
            yield _named(pair) | found


def _summary(pair: Row, copied: float) -> Row:
    errors = [test["scores"]["rmse"] for test in pair["tests"]]
    note = pair["dash"]
    # A mean of the survivors would flatter the method.
    if None in errors:
        note = f"diverged in {errors.count(None)} of {len(errors)} replicates"
    mean, low, high = (math.nan,) * 3 if note else mean_interval(errors)
    first = pair["tests"][0] if pair["tests"] else {}
    return _named(pair) | {
        "replicates": len(errors),
        "rmse": mean,
        "rmse_low": low,
        "rmse_high": high,
        "skill": skill(mean, copied),
        "skill_low": skill(high, copied),
        "skill_high": skill(low, copied),
        "learning_rate": first.get("learning_rate"),
        "parameters": first.get("parameters"),
        "note": note,
    }


def _jobs(pair: Row) -> Iterator[Row]:
    for entry in pair["trials"] + pair["tests"] if pair["settings"]["recipes"] else []:
        validated = entry["scores"]["rmse"] if entry["kind"] == "trial" else None
        yield _named(pair) | entry | {"job": entry["kind"], "validation_rmse": validated}
