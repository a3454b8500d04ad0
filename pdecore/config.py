"""The schema of config/config.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from pdecore.errors import PdecoreError, describe_invalid
from pdecore.schema import AnyCase, Difficulties, Distinct, OneOrMany, Section, Seeds
from pdecore.sessions.settings import StudySettings


class ControlSettings(Section):
    difficulties: Difficulties = ["easy", "medium", "hard"]
    archived_seeds: Seeds = list(range(1, 11))
    fresh_seeds: Seeds = list(range(1001, 1101))
    grid_factors: Annotated[list[Annotated[int, Field(ge=1, le=16)]], OneOrMany, Distinct] = [
        1,
        2,
        4,
    ]


class PaperSettings(Section):
    engine: Annotated[Literal["auto", "pdflatex", "typst"], AnyCase] = "auto"


class Settings(StudySettings):
    published: bool = True
    kaggle_logs: bool = False
    archives: Annotated[
        list[Annotated[Path, AfterValidator(Path.expanduser)]], OneOrMany, Distinct
    ] = []
    controls: ControlSettings = Field(default_factory=ControlSettings)
    paper: PaperSettings = Field(default_factory=PaperSettings)


def load_settings(config: Mapping[str, Any]) -> Settings:
    """Check the parsed config against the schema, and name every mistake."""
    try:
        return Settings.model_validate(config)
    except ValidationError as error:
        faults = (": ".join(filter(None, ("config", *fault))) for fault in describe_invalid(error))
        raise PdecoreError("\n".join(faults)) from None
