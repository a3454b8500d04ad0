"""The schema of config/config.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, ValidationError, model_validator

from pdecore.errors import PdecoreError, describe_invalid
from pdecore.numerics.design.levels import (
    DESIGN_DIFFICULTIES,
    FAMILIES,
    HELD_OUT_SEEDS,
    design_level,
)
from pdecore.providers.settings import ModelSettings
from pdecore.schema import AnyCase, Difficulties, Distinct, OneOrMany, Section, Seeds
from pdecore.sessions.settings import StudySettings, held_out
from pdecore.solver_settings import SolverSettings, spelt


class ControlSettings(Section):
    difficulties: Difficulties = ["easy", "medium", "hard"]
    archived_seeds: Seeds = list(range(1, 11))
    fresh_seeds: Seeds = list(range(1001, 1101))
    grid_factors: Annotated[list[Annotated[int, Field(ge=1, le=16)]], OneOrMany, Distinct] = [
        1,
        2,
        4,
    ]


def _on_design_track(difficulties: list[str]) -> list[str]:
    return [design_level(FAMILIES[0], name).difficulty for name in difficulties]


class DesignSettings(Section):
    difficulties: Annotated[Difficulties, AfterValidator(_on_design_track)] = [*DESIGN_DIFFICULTIES]
    seeds: Annotated[Seeds, AfterValidator(held_out)] = list(HELD_OUT_SEEDS)


class PaperSettings(Section):
    engine: Annotated[Literal["auto", "pdflatex", "typst"], AnyCase] = "auto"


class DepositSettings(Section):
    title: str = "A pdecore study"
    authors: Annotated[list[str], OneOrMany] = []
    license: str = "https://spdx.org/licenses/MIT"


def _archive_path(path: Path) -> Path:
    if "{" in str(path) or "}" in str(path):
        raise PdecoreError(f"Snakemake takes the braces in {str(path)!r} for a wildcard; rename it")
    return path.expanduser()


class Settings(StudySettings):
    published: bool = True
    kaggle_logs: bool = False
    archives: Annotated[
        list[Annotated[Path, AfterValidator(_archive_path)]], OneOrMany, Distinct
    ] = []
    controls: ControlSettings = Field(default_factory=ControlSettings)
    design: DesignSettings = Field(default_factory=DesignSettings)
    solvers: SolverSettings = Field(default_factory=SolverSettings)
    paper: PaperSettings = Field(default_factory=PaperSettings)
    deposit: DepositSettings = Field(default_factory=DepositSettings)

    @model_validator(mode="after")
    def _backbones_are_models(self) -> Self:
        for name, search in self.solvers.searches.items():
            try:
                if not self.models:
                    raise PdecoreError("a backbone is an alias under `models`, which is empty")
                for alias in search.backbones:
                    spelt("model", alias, list(self.models))
            except PdecoreError as error:
                raise PdecoreError(f"solvers.searches.{name}.backbones: {error}") from None
        return self

    @property
    def backbones(self) -> dict[str, ModelSettings]:
        """The models that some solver search names."""
        searches = self.solvers.searches.values()
        named = {alias.strip().lower() for search in searches for alias in search.backbones}
        return {a: self.with_defaults(m) for a, m in self.models.items() if a.lower() in named}


def has_settings(path: str) -> bool:
    """Whether a config file sets anything. Snakemake refuses an empty one, and names no line."""
    try:
        content = yaml.safe_load(Path(path).read_bytes())
    except OSError as error:
        raise PdecoreError(f"{path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        raise PdecoreError(f"{place}: not YAML: {getattr(error, 'problem', 'bad text')}") from None
    if content is not None and not isinstance(content, dict):
        raise PdecoreError(f"{path}: expected lines of the form `key: value`")
    return bool(content)


def load_settings(config: Mapping[str, Any]) -> Settings:
    """Check the parsed config against the schema, and name every mistake."""
    try:
        return Settings.model_validate(config)
    except ValidationError as error:
        faults = (": ".join(filter(None, ("config", *fault))) for fault in describe_invalid(error))
        raise PdecoreError("\n".join(faults)) from None
