"""The benchmark on Kaggle Benchmarks. See docs/adapters.md."""

import kaggle_benchmarks as kbench

from pdecore.adapters.hosted import succeeded
from pdecore.adapters.kaggle_task import play


@kbench.task(name="pdecore session", store_task=False)
def session(llm, difficulty: str, seed: int) -> bool:
    """Identify one hidden equation. The log is saved in pdecore-logs/."""
    return succeeded(play(llm, difficulty, seed))


@kbench.task(name="pdecore")
def success_rate(llm, difficulties=("easy", "medium", "hard"), seeds=tuple(range(1, 11))) -> float:
    """The share of hidden equations that the model recovers."""
    runs = session.evaluate(llm=[llm], difficulty=difficulties, seed=seeds)
    return sum(run.result for run in runs) / len(runs)


if __name__ == "__main__":
    success_rate.run(kbench.llm)
