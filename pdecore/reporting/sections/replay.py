"""What replaying the runs shows: conditioning, and verdicts that round-off decides."""

from pdecore.analysis.arms import RUN_COLUMNS
from pdecore.numerics.difficulties import SUCCESS_THRESHOLD
from pdecore.reporting.results import Facts, Results, difficulties_in


def facts(results: Results) -> Facts:
    replay = results.on_reference_engine("replay")
    # A run that was played on another engine has a logged score that means something else.
    same_engine = results.on_reference_engine("runs")[RUN_COLUMNS]
    scored = replay.merge(same_engine).dropna(subset=["error", "logged_error"])
    succeeded = scored["logged_error"] < SUCCESS_THRESHOLD
    deficient = scored["rank_deficient"].astype(bool)
    differences = replay["largest_coefficient_difference"].dropna()
    return {
        "runs": len(scored),
        "changed_verdicts": int((succeeded != (scored["error"] < SUCCESS_THRESHOLD)).sum()),
        "sigma_ratios": {
            name: scored.loc[scored["difficulty"] == name, "sigma_ratio"].median()
            for name in difficulties_in(scored)
        },
        "deficient": int(deficient.sum()),
        "deficient_successes": int((deficient & succeeded).sum()),
        "full_rank": int((~deficient).sum()),
        "full_rank_successes": int((~deficient & succeeded).sum()),
        "moments": int(replay["moments_checked"].sum()),
        "solves": int(replay["solves_compared"].sum()),
        "largest_difference": differences.max(),
    }
