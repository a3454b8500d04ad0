"""The colour, marker and label of each arm, the same in every figure."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pdecore.reporting.figures.labels import drawable_labels

# Okabe and Ito's colours less yellow, then Paul Tol's muted ones. No sixteen colours are distinct
# to every eye, so a model also has its own marker, and a row that bears its name.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"),
    *("#882255", "#999933", "#332288", "#44AA99", "#CC6677", "#117733", "#AA4499"),
    *("#DDCC77", "#88CCEE"),
)
# One fewer than the colours, so that no pairing recurs in 240 models.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*", "h", "d", "H", "8")
_FILLS = ("full", "none", "left", "right", "top", "bottom")


@dataclass(frozen=True)
class Look:
    """Arms of one model share a colour and a marker, and differ in how the marker is filled."""

    model: str
    arm: str
    label: str
    colour: str
    marker: str
    fill: str

    @property
    def points(self) -> dict[str, Any]:
        """Keywords for `Axes.plot` that draw this arm's markers and no line."""
        hollow = self.fill == "none"
        return {
            "linestyle": "none",
            "color": self.colour,
            "marker": self.marker,
            "fillstyle": "full" if hollow else self.fill,
            "markerfacecolor": "white" if hollow else self.colour,
            "markerfacecoloralt": "white",
        }

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["arm"] == self.arm]


def arm_looks(runs: pd.DataFrame) -> list[Look]:
    """A look for each arm of the `runs` table. Adding a model at its end recolours no other."""
    arms = runs.drop_duplicates("arm")
    order = {model: index for index, model in enumerate(dict.fromkeys(arms["model"]))}
    labels = drawable_labels(list(arms["arm"]))
    seen: Counter[str] = Counter()
    looks = []
    for model, arm, label in zip(arms["model"], arms["arm"], labels, strict=True):
        colour, marker = COLOURS[order[model] % len(COLOURS)], MARKERS[order[model] % len(MARKERS)]
        fill = _FILLS[seen[model] % len(_FILLS)]
        looks.append(Look(model, arm, label, colour, marker, fill))
        seen[model] += 1
    return looks
