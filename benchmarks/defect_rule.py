"""How much of the gain on `defect` is left if a neighbouring place also counts as a success."""

import numpy as np

from pdecore import layout
from pdecore.analysis.design.episodes import play_episode
from pdecore.numerics.design.levels import DESIGN_DIFFICULTIES, HELD_OUT_SEEDS, design_level
from pdecore.numerics.design.tasks import draw_task
from pdecore.policies.design.stored import read_design

GRID_STEPS = np.array([1 / 64, 0.05])  # Of the defect's place and depth.


def loose_success(policy: str, difficulty: str) -> float:
    level = design_level("defect", difficulty)
    design = read_design(layout.DESIGNS, level)
    tasks = [draw_task(level, seed) for seed in HELD_OUT_SEEDS]
    misses = [play_episode(policy, t, design).posteriors[-1].estimate - t.parameters for t in tasks]
    return float((np.rint(np.abs(misses) / GRID_STEPS) <= 1).all(axis=1).mean())


if __name__ == "__main__":
    for name in DESIGN_DIFFICULTIES:
        fixed, adaptive = (100 * loose_success(p, name) for p in ("best_fixed", "adaptive"))
        print(
            f"{name}: best_fixed {fixed:.1f}%, adaptive {adaptive:.1f}%, gain {adaptive - fixed:.1f}"
        )
