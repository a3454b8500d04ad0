"""The baselines, their sizes, and how long each trains. Nothing here needs PyTorch."""

from dataclasses import dataclass, field

COPY, ZERO, FNO = "copy", "zero", "FNO"
UNTRAINED = (COPY, ZERO)

ARCHITECTURES: dict[str, dict[str, dict[str, int]]] = {
    "GNOT": {
        "paper": {"width": 128, "hidden": 512, "heads": 8, "blocks": 6},
        "small": {"width": 32, "hidden": 32, "heads": 2, "blocks": 1},
    },
    "Transolver": {
        "paper": {"width": 128, "hidden": 512, "heads": 8, "blocks": 10, "slices": 128},
        "small": {"width": 32, "hidden": 32, "heads": 2, "blocks": 2, "slices": 32},
    },
    "Transolver++": {
        "paper": {"width": 128, "hidden": 512, "heads": 8, "blocks": 8, "slices": 128},
        "small": {"width": 32, "hidden": 32, "heads": 2, "blocks": 2, "slices": 32},
    },
    "LNO": {
        "paper": {"width": 512, "hidden": 1024, "heads": 8, "blocks": 8, "tokens": 512},
        "small": {"width": 32, "hidden": 64, "heads": 2, "blocks": 2, "tokens": 64},
    },
    "AMG": {
        "paper": {"width": 128, "heads": 8, "blocks": 2, "slices": 32, "local_nodes": 128},
        "small": {"width": 32, "heads": 2, "blocks": 1, "slices": 32, "local_nodes": 32},
    },
    # AutoPDEBench has no FNO, so both sizes are ours.
    FNO: {
        "paper": {"width": 32, "blocks": 4, "modes": 24},
        "small": {"width": 16, "blocks": 2, "modes": 12},
    },
}
METHODS = (*UNTRAINED, *ARCHITECTURES)

_PAPER_BATCHES = {"Transolver++": 2, "LNO": 16}


@dataclass(frozen=True)
class Recipe:
    """One training: Adam, with a cosine decay to a hundredth of the learning rate."""

    learning_rate: float
    epochs: int
    batch_size: int
    samples_per_epoch: int | None = None  # None is one pass over the training split.
    gradient_clip: float | None = None
    seed: int = 1


@dataclass(frozen=True)
class Baseline:
    """A method with all its settings. Validation chooses among the recipes."""

    name: str
    size: dict[str, int] = field(default_factory=dict)
    recipes: tuple[Recipe, ...] = ()


def baseline(name: str, scale: str, epochs: int | None = None) -> Baseline:
    if name in UNTRAINED:
        return Baseline(name)
    if scale == "paper":
        batch = _PAPER_BATCHES.get(name, 4)
        recipes = [Recipe(rate, epochs or 100, batch) for rate in (1e-4, 1e-3)]
    else:
        recipes = [Recipe(rate, epochs or 10, 4, 160, 1.0) for rate in (3e-3, 1e-2)]
    return Baseline(name, ARCHITECTURES[name][scale], tuple(recipes))
