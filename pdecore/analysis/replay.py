"""Replayed scores, efficiency and conditioning of every run, beside its logged score."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from pdecore.analysis.arms import RUN_COLUMNS, arm_labels, run_columns
from pdecore.archive.replay import Replay, replay_queries
from pdecore.archive.run import Run
from pdecore.numerics.conditioning import RANK_CUTOFF, relative_spectrum
from pdecore.numerics.efficiency import error_by_count, summarise_efficiency
from pdecore.numerics.engines import ENGINES
from pdecore.protocol.formula import FormulaError

_MEASURES = {
    "error": "float64",
    "logged_error": "float64",
    "efficiency_auc": "float64",
    "queries_to_error_1": "Int64",
    "queries_to_error_01": "Int64",
    "sigma_ratio": "float64",
    "rank_deficient": "boolean",
    "moments_checked": "Int64",
    "solves_compared": "Int64",
    "largest_coefficient_difference": "float64",
}


def replay_tables(runs: Sequence[Run]) -> dict[str, pd.DataFrame]:
    """`replay` has a row for each run and engine, and `efficiency` one for each query count."""
    labels = arm_labels(runs)
    replays, curves = [], []
    for engine in ENGINES:
        for run in runs:
            key = {**run_columns(run, labels), "engine": engine}
            measures, errors = _replay(run, engine)
            replays.append({**key, "logged_error": run.error, **measures})
            curves += [{**key, "queries": k, "error": error} for k, error in errors.items()]
    columns = [*RUN_COLUMNS, "engine"]
    return {
        "replay": pd.DataFrame(replays, columns=[*columns, *_MEASURES]).astype(_MEASURES),
        "efficiency": pd.DataFrame(curves, columns=[*columns, "queries", "error"]),
    }


def _replay(run: Run, engine: str) -> tuple[dict[str, object], dict[int, float]]:
    if not run.queries:
        return {}, {}
    try:
        replay = replay_queries(run, engine)
    except FormulaError:
        return {}, {}  # Validation has named the formula.
    errors = error_by_count(replay.engine, replay.rows)
    measures: dict[str, object] = asdict(summarise_efficiency(errors))
    if run.error is not None:
        scored = run.solves[-1].queries
        ratio = relative_spectrum(replay.rows.operator[:scored])[-1]
        measures |= {
            "error": errors[scored],
            "sigma_ratio": ratio,
            "rank_deficient": ratio < RANK_CUTOFF,
        }
    if engine == run.engine:
        measures |= _compare_with_log(run, replay)
    return measures, errors


def _compare_with_log(run: Run, replay: Replay) -> dict[str, object]:
    differences = [
        np.abs(replay.engine.fit(replay.rows.first(solve.queries)) - solve.estimate).max()
        for solve in run.solves
        if solve.estimate is not None
    ]
    return {
        "moments_checked": len(run.moments or ()),
        "solves_compared": len(differences),
        "largest_coefficient_difference": max(differences, default=None),
    }
