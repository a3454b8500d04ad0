"""What a dataset says about itself. It is stored as JSON in the file's `info` attribute."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from pdecore.errors import PdecoreError
from pdecore.schema import AnyCase, Section

FORMAT_VERSION = 1

MetricName = Literal[
    "rmse",
    "frmse",
    "kinetic_energy",
    "magnetic_energy",
    "mass",
    "boundary",
    "lag_ke",
    "eu_armse",
    "eu_afrmse",
    "sinkhorn",
    "coefficient",
]
Channels = tuple[NonNegativeInt, ...]

_GRID_METRICS = {"frmse", "boundary"}
_PARTICLE_METRICS = {"lag_ke", "eu_armse", "eu_afrmse", "sinkhorn"}


class EulerianGrid(Section):
    """The cells onto which particles' velocities are smoothed."""

    lower: tuple[float, ...]
    upper: tuple[float, ...]
    cells: tuple[PositiveInt, ...]
    smoothing_length: PositiveFloat


class DatasetInfo(Section):
    name: str = Field(min_length=1)
    description: str = ""
    dimensions: PositiveInt
    input_channels: PositiveInt
    output_channels: PositiveInt
    conditioning_size: NonNegativeInt = 0
    is_grid: bool = False
    has_queries: bool = False
    rollout: bool = False
    metrics: tuple[Annotated[MetricName, AnyCase], ...] = ("rmse",)
    subsets: tuple[str, ...] = ()
    # "pool" joins the subsets' errors; "average" scores each alone and takes the mean.
    aggregate: Annotated[Literal["pool", "average"], AnyCase] = "pool"
    # This share of the points has its state zeroed; the last input channel is 1 on the others.
    hidden_fraction: float = Field(default=0.0, ge=0, lt=1)
    # The input channels that hold the target's quantities; by default the first ones.
    copy_channels: Channels | None = None
    # Output channels, for the energies.
    vorticity_channel: NonNegativeInt | None = None
    velocity_channels: Channels = ()
    magnetic_channels: Channels = ()
    # What a particle dataset's target is. A velocity is a displacement per frame.
    particle_target: Annotated[Literal["velocity", "position"], AnyCase] = "velocity"
    eulerian_grid: EulerianGrid | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        metrics, grid = set(self.metrics), self.eulerian_grid
        from_vorticity = self.vorticity_channel is not None
        outputs = (*self.velocity_channels, *self.magnetic_channels, self.vorticity_channel or 0)
        copied = self.copy_channels
        faults = {
            "metrics must include rmse": "rmse" not in metrics,
            "frmse and boundary need a grid": metrics & _GRID_METRICS and not self.is_grid,
            "kinetic_energy needs velocity_channels or vorticity_channel": (
                "kinetic_energy" in metrics and not (from_vorticity or self.velocity_channels)
            ),
            "vorticity_channel needs a grid of two dimensions": (
                from_vorticity and not (self.is_grid and self.dimensions == 2)
            ),
            "magnetic_energy needs magnetic_channels": (
                "magnetic_energy" in metrics and not self.magnetic_channels
            ),
            "particle metrics need one output channel a dimension": (
                metrics & _PARTICLE_METRICS and self.output_channels != self.dimensions
            ),
            "eu_armse and eu_afrmse need eulerian_grid": (
                metrics & {"eu_armse", "eu_afrmse"} and grid is None
            ),
            "eulerian_grid needs one lower, upper and cells entry a dimension": (
                grid and {len(grid.lower), len(grid.upper), len(grid.cells)} != {self.dimensions}
            ),
            "an energy's channel lies past output_channels": max(outputs) >= self.output_channels,
            "copy_channels must name one input channel for each output channel": (
                copied is not None
                and (len(copied) != self.output_channels or max(copied) >= self.input_channels)
            ),
            "a grid has no separate queries": self.is_grid and self.has_queries,
            "a rollout needs a whole state, with no queries and no hidden points": (
                self.rollout and (self.has_queries or self.hidden_fraction)
            ),
        }
        if found := [message for message, broken in faults.items() if broken]:
            raise PdecoreError("; ".join(found))
        return self
