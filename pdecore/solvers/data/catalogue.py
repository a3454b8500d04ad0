"""The names of the benchmark's datasets. Light enough for a rule file to import."""

from pdecore.errors import PdecoreError, unknown_name

SCALES = ("small", "paper")
SPLITS = ("train", "validation", "test")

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

# The rest of AutoPDEBench. The layout can hold them, but nothing here makes or fetches them.
ABSENT = (
    "HighSpeedFlow",
    "RealData",
    "Heterogeneous",
    "MixedDomain",
    "MultiPhysics",
    "3D",
    "LagInletOutlet",
    "LagFSI",
    "Extreme",
    "ExtLag1",
    "ExtLag2",
    "MultiPhase",
    "LargeLag",
    "Sim2Real",
    "HighDimensional",
    "ComplexGeometry",
)


def dataset_name(written: str) -> str:
    """The catalogue's spelling of a simulated dataset's name."""
    key = written.strip().lower()
    known = {name.lower(): name for name in DATASETS}
    if key in known:
        return known[key]
    if key in (name.lower() for name in ABSENT):
        raise PdecoreError(f"the dataset {written!r} is not simulated here; supply it as a file")
    raise PdecoreError(unknown_name("dataset", written, known))


def scale_name(written: str) -> str:
    key = written.strip().lower()
    if key not in SCALES:
        raise PdecoreError(unknown_name("scale", written, SCALES))
    return key
