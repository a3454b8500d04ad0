"""What the study's paper says of the searches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, zip_longest
from typing import Any

from pdecore.reporting.markdown import Markdown, text
from pdecore.reporting.plain_text import printable, shorten
from pdecore.solvers.report.search_figure import MOST_PANELS, group_panels
from pdecore.solvers.report.search_tables import compare, yardsticks
from pdecore.solvers.report.tables import Row

# The site has everything, and the paper as much as stays readable.
_MOST_LISTED, _ROUNDS_LISTED, _ROUNDS_WITH_DIFFS, _DIFF_LINES = 6, 45, 5, 48
_LINE_LENGTH, _CELL_LENGTH = 66, 110


def collect_search_facts(study: Mapping[str, Any], searches: Sequence[Row]) -> Row | None:
    if not searches:
        return None
    agents = [run for run in searches if run["kind"] != "control"]
    # Entries of the config may share a journal. Its longest run stands for it.
    by_length = sorted(agents, key=lambda run: len(run["rounds"]))
    longest = {run["journal"]: run for run in by_length}
    distinct = [run for run in agents if longest[run["journal"]] is run]
    listed = _one_of_each_first([run for run in distinct if run["repeat"] == 1])[:_MOST_LISTED]
    bars = yardsticks(study)
    rows = [
        row | bars[row["dataset"]] | {"note": row["note"] and shorten(row["note"], 200).rstrip(".")}
        for row in compare(searches)
    ]
    return {
        "own": [row for row in rows if row["dataset"] == row["designed_on"]],
        "transfers": [row for row in rows if row["dataset"] != row["designed_on"]],
        "backbones": [
            _backbone([run for run in distinct if run["label"] == label])
            for label in dict.fromkeys(run["label"] for run in distinct)
        ],
        "shared": len(distinct) < len(agents),
        "has_baseline": any(row["best_baseline"] for row in rows),
        "undrawn": max(0, len(group_panels(searches)) - MOST_PANELS),
        "kinds": sorted({run["kind"] for run in searches}),
        "retries": sorted({run["retries"] for run in agents}),
        "own_agents": sorted({run["search"] for run in agents if run["agent"]}),
        "curves": sorted({run["search"] for run in agents if run["test_curve"]}),
        "against_control": _against_control(searches),
        "unsandboxed": sorted({run["label"] for run in searches if not run["sandboxed"]}),
        "machines": sorted({machine for run in searches for machine in run["machines"]}),
        "retrained": sum(run["retrained"] for run in searches),
        "other_bytes": sorted({run["dataset"] for run in searches if run["other_bytes"]}),
        "listed": [_listing(run) for run in listed],
        "unlisted": len(distinct) - len(listed),
        "rounds_with_diffs": _ROUNDS_WITH_DIFFS,
    }


def listing_lines(lines: Sequence[str]) -> Markdown:
    """A diff as a block for listings.lua. A code block could be ended by its own text in LaTeX."""
    wrapped = [
        (line[:1] if start == 1 else line[:1] + "»") + line[start : start + _LINE_LENGTH - 2]
        for line in (printable(line).expandtabs(4)[: 3 * _LINE_LENGTH] for line in lines)
        for start in range(1, max(2, len(line)), _LINE_LENGTH - 2)
    ]
    if (spare := len(wrapped) - _DIFF_LINES) > 1:
        wrapped[_DIFF_LINES:] = [f"@@ and {spare} more lines"]
    kept = ("&nbsp;".join(map(text, line.split(" "))) for line in wrapped)
    return Markdown("::: diff\n" + "".join(f"| {line}\n" for line in kept) + ":::")


def _backbone(runs: Sequence[Row]) -> Row:
    rounds = [played for run in runs for played in run["rounds"]]
    return {
        **{key: runs[0][key] for key in ("label", "kind", "model", "max_tokens")},
        **{key: sum(run[key] for run in runs) for key in ("calls", "truncated", "trainings")},
        "searches": len(runs),
        "rounds": len(rounds),
        "validated": sum(not played["failure"] for played in rounds),
        "repaired": sum(
            not played["failure"] and any(trial["failure"] for trial in played["trials"])
            for played in rounds
        ),
    }


def _against_control(searches: Sequence[Row]) -> list[Row]:
    """A control follows its agent. A run with no score is behind, also where it had no control."""
    tallies: dict[tuple[str, str], Row] = {}
    controlled = set()
    for agent, following in zip_longest(searches, searches[1:]):
        if agent["has_control"]:
            named = {"search": agent["search"], "label": agent["label"], "ahead": 0, "pairs": 0}
            tally = tallies.setdefault(key := (agent["search"], agent["label"]), named)
            if following and following["kind"] == "control":
                controlled.add(key)
            if (ours := agent["test_rmse"]) is not None:
                tally["ahead"] += following["test_rmse"] is None or ours < following["test_rmse"]
            tally["pairs"] += 1
    return [tally for key, tally in tallies.items() if key in controlled]


def _one_of_each_first(runs: Sequence[Row]) -> list[Row]:
    """Each backbone's first run, then each one's second, and so on."""
    places = defaultdict[str, Iterator[int]](count)
    return sorted(runs, key=lambda run: next(places[run["label"]]))


def _listing(run: Row) -> Row:
    rounds = [
        played
        | {
            key: played[key] and shorten(played[key], _CELL_LENGTH)
            for key in ("strategy", "failure")
        }
        for played in run["rounds"][:_ROUNDS_LISTED]
    ]
    return run | {
        "rounds": rounds,
        "played": len(run["rounds"]),
        "changes": list(_changes(run["rounds"][:_ROUNDS_WITH_DIFFS])),
    }


def _changes(rounds: Sequence[Row]) -> Iterator[Row]:
    for played in rounds:
        for repair, trial in enumerate(played["trials"]):
            yield {
                "round": played["round"],
                "parent": played["parent"],
                "repair": repair,
                "failure": trial["failure"] and shorten(trial["failure"], 2 * _CELL_LENGTH),
                "diffs": [
                    listing_lines([f"@@ {name}", *lines]) for name, lines in trial["diff"].items()
                ],
            }
