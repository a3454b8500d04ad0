"""The `solvers:` section of the config. It stands outside `pdecore.solvers`, which is optional."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pdecore import layout
from pdecore.errors import PdecoreError, unknown_name
from pdecore.schema import AnyCase, Distinct, OneOrMany, Section

# The rules are declared from these names. A test holds them to the subpackage's own.
DATASETS = (
    "MixedParam",
    "Partial",
    "IrregularTime",
    "MixedRes",
    "MixedDim",
    "MixedBC",
    "LongHorizon",
    "Stochastic",
    "MixedPDE",
)
METHODS = ("copy", "zero", "GNOT", "Transolver", "Transolver++", "LNO", "AMG", "FNO")

_EXTRA = ("h5py", "neuralop", "ot", "psutil", "torch")
_DEFAULT_CAP_GB = {"small": 3.0, "paper": 16.0}


def _one_of(kind: str, known: Sequence[str]) -> AfterValidator:
    def spelt(name: str) -> str:
        for choice in known:
            if choice.lower() == name.strip().lower():
                return choice
        raise PdecoreError(unknown_name(kind, name, known))

    return AfterValidator(spelt)


def _own_data(paths: dict[str, Path]) -> dict[str, Path]:
    taken = {name.lower() for name in DATASETS}
    for name, path in paths.items():
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name):
            raise PdecoreError(
                f"{name!r} names a folder, so it takes a letter, then up to 39 of a-z, 0-9, - and _"
            )
        if name.lower() in taken:
            raise PdecoreError(f"{name!r} is the name of another dataset")
        if re.search("[{}]", str(path)):
            raise PdecoreError(f"Snakemake takes the braces in {str(path)!r} for a wildcard")
        taken.add(name.lower())
    return {name: path.expanduser() for name, path in paths.items()}


class SolverSettings(Section):
    scale: Annotated[Literal["small", "paper"], AnyCase] = "small"
    datasets: Annotated[list[Annotated[str, _one_of("dataset", DATASETS)]], OneOrMany, Distinct] = [
        *DATASETS
    ]
    own_data: Annotated[dict[str, Path], AfterValidator(_own_data)] = {}
    methods: Annotated[list[Annotated[str, _one_of("method", METHODS)]], OneOrMany, Distinct] = [
        *METHODS
    ]
    replicates: int = Field(3, ge=1, le=100)
    epochs: int | None = Field(None, ge=1)
    memory_cap_gb: float | None = Field(None, gt=0, allow_inf_nan=False)
    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = "auto"
    workers: int = Field(2, ge=1)

    @property
    def cap_bytes(self) -> int:
        return round(1e9 * (self.memory_cap_gb or _DEFAULT_CAP_GB[self.scale]))

    @property
    def scored_methods(self) -> list[str]:
        """Copy is always among them, since skill is measured against it."""
        return [name for name in METHODS if name == "copy" or name in self.methods]

    @property
    def files(self) -> dict[str, Path]:
        folder = layout.SOLVER_DATA / self.scale
        return {name: folder / f"{name}.h5" for name in self.datasets} | self.own_data

    def check_runnable(self) -> None:
        if missing := [module for module in _EXTRA if find_spec(module) is None]:
            raise PdecoreError(
                f"the solver study needs {', '.join(missing)}; run `./run --with solvers snakemake"
                " solvers`, or install pdecore[solvers]"
            )
        if not self.files:
            raise PdecoreError("config: solvers: names no dataset")
        for name, path in self.own_data.items():
            if not path.is_file():
                raise PdecoreError(f"config: solvers.own_data.{name}: there is no file {path}")
