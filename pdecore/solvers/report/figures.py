"""Skill with its intervals, and one rollout of each method on each dataset."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from pdecore.errors import PdecoreError
from pdecore.reporting.figures import style
from pdecore.solvers.methods import COPY, ZERO

Rollout = Mapping[str, NDArray[Any]]

_PANELS_A_ROW = 3
_LOWEST_SKILL = -1.0
_AHEAD, _BEHIND = "#0173b2", "#d55e00"


def draw_skill(summary: pd.DataFrame) -> Figure:
    datasets = list(summary.groupby("dataset", sort=False))
    columns = min(_PANELS_A_ROW, len(datasets))
    rows = math.ceil(len(datasets) / columns)
    height = 0.35 + 0.115 * summary["method"].nunique()
    figure = style.new_figure(0.35 + rows * height, style.PAGE_WIDTH)
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (name, table) in zip(panels, datasets, strict=False):
        axes.set_title(str(name))
        _skill_panel(axes, table[table["method"] != COPY])
    for axes in panels[len(datasets) :]:
        axes.set_axis_off()
    figure.supxlabel("Skill against copying the input")
    return figure


def _skill_panel(axes: Axes, table: pd.DataFrame) -> None:
    style.add_guide(axes, x=0)
    for place, row in enumerate(table.to_dict("records")):
        skill = row["skill"]
        colour = _AHEAD if skill > 0 else _BEHIND
        if math.isnan(skill):
            axes.text(0.04, place, "no score", color=style.MUTED, va="center")
        elif skill < _LOWEST_SKILL:
            axes.plot(_LOWEST_SKILL, place, "<", color=colour)
            axes.text(_LOWEST_SKILL + 0.07, place, f"{skill:.3g}".replace("-", "−"), va="center")
        else:
            axes.plot([row["skill_low"], row["skill_high"]], [place, place], color=colour)
            axes.plot(skill, place, "o", color=colour, markersize=3)
    axes.set_yticks(range(len(table)), table["method"])
    axes.set(xlim=(_LOWEST_SKILL - 0.06, 1.03), ylim=(len(table) - 0.4, -0.6))


def draw_rollouts(pairs: list[dict[str, Any]]) -> Figure:
    """A row for each dataset, on the colour scale of its truth."""
    shown = {(p["dataset"], p["method"]): p["rollout"] for p in pairs if p["method"] != ZERO}
    datasets, methods = (list(dict.fromkeys(names)) for names in zip(*shown, strict=True))
    columns = 1 + len(methods)
    side = min(1.0, (style.PAGE_WIDTH - 0.4) / columns)
    figure = style.new_figure(0.2 + 0.9 * side * len(datasets), style.PAGE_WIDTH)
    panels = figure.subplots(len(datasets), columns, squeeze=False)
    for row, dataset in zip(panels, datasets, strict=True):
        reference = _load(shown[dataset, COPY])
        steps = int(reference["steps"])
        row[0].set_ylabel(
            f"{dataset}\n{steps} step{'s' * (steps > 1)}", fontsize=style.SMALL_FONT_SIZE
        )
        _field(row[0], reference, "truth")
        for axes, method in zip(row[1:], methods, strict=True):
            if path := shown[dataset, method]:
                _field(axes, _load(path), "prediction")
            else:
                style.say_empty(axes, "no score")
    for axes, title in zip(panels[0], ["truth", *methods], strict=True):
        axes.set_title(title)
    for axes in panels.ravel():
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    return figure


def _load(path: str) -> Rollout:
    try:
        with Path(path).open("rb") as stream:
            return dict(np.load(stream))
    except (OSError, ValueError, EOFError, BadZipFile):
        raise PdecoreError(f"{path} is missing or damaged; restore it") from None


def _field(axes: Axes, rollout: Rollout, name: str) -> None:
    truth, values = rollout["truth"], rollout[name]
    colours: dict[str, Any] = {"cmap": "RdBu_r", "vmin": truth.min(), "vmax": truth.max()}
    if "places" in rollout:
        places = rollout["places"]
        axes.scatter(places[:, 0], places[:, -1], c=values, s=2, linewidths=0, **colours)
    else:
        axes.imshow(values.T, origin="lower", aspect="auto", interpolation="none", **colours)
    if np.isnan(values).any():
        style.say_empty(axes, "diverged")
