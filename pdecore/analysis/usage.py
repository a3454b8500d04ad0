"""What each arm's runs used, for the runs whose logs say."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from pdecore.analysis.arms import ARM_COLUMNS, arm_labels
from pdecore.archive.run import Arm, Run

_COUNTS = ["unread_replies", "input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens"]


def usage_table(runs: Sequence[Run]) -> pd.DataFrame:
    """Totals by arm. The cost is empty unless every one of the `n` runs has one."""
    labels = arm_labels(runs)
    metered: dict[Arm, list[Run]] = defaultdict(list)
    for run in runs:
        if run.usage:
            metered[run.arm].append(run)
    rows = [(arm.model, labels[arm], arm.condition, *_totals(own)) for arm, own in metered.items()]
    return pd.DataFrame(rows, columns=[*ARM_COLUMNS, "n", "turns", *_COUNTS, "cost"])


def _totals(runs: Sequence[Run]) -> list[float | None]:
    used = [run.usage for run in runs if run.usage]
    costs = [usage.cost for usage in used if usage.cost is not None]
    return [
        len(runs),
        sum(run.turns for run in runs),
        *(sum(getattr(usage, name) for usage in used) for name in _COUNTS),
        sum(costs) if len(costs) == len(runs) else None,
    ]
