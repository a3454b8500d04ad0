"""The benchmark's constants."""

from pdecore.analysis.calibration import RELIABILITY_BINS
from pdecore.analysis.inference import ALPHA, BOOTSTRAP_DRAWS
from pdecore.numerics.conditioning import RANK_CUTOFF
from pdecore.numerics.difficulties import (
    DIFFICULTIES,
    LOOSE_THRESHOLD,
    SUCCESS_THRESHOLD,
    TURNS_PER_QUERY,
)
from pdecore.reporting.results import Facts, Results


def facts(results: Results) -> Facts:
    return {
        "levels": DIFFICULTIES,
        "turns_per_query": TURNS_PER_QUERY,
        "threshold": SUCCESS_THRESHOLD,
        "loose_threshold": LOOSE_THRESHOLD,
        "alpha": ALPHA,
        "coverage": 1 - ALPHA,
        "bootstrap_draws": BOOTSTRAP_DRAWS,
        "reliability_bins": RELIABILITY_BINS,
        "rank_cutoff": RANK_CUTOFF,
    }
