"""The nine datasets pass the checks of a user's file, repeat from a seed, and are small."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("h5py")

from pdecore.errors import PdecoreError
from pdecore.solvers.data.catalogue import DATASETS, SPLITS
from pdecore.solvers.data.checking import check_dataset
from pdecore.solvers.data.reading import open_dataset
from pdecore.solvers.metrics.scoring import copy_input, score
from pdecore.solvers.simulations import flow_datasets
from pdecore.solvers.simulations.generate import SIMULATIONS, generate

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def brief_flows(monkeypatch):
    """The flows' spin-up and number are most of the cost, and change nothing that is tested."""
    scales = flow_datasets.SCALES
    monkeypatch.setitem(scales, "small", replace(scales["small"], spin_up=0, counts=(2, 1, 1)))
    monkeypatch.setitem(scales, "paper", replace(scales["paper"], spin_up=0, solved=32, stored=16))


@pytest.mark.parametrize("name", DATASETS)
def test_a_small_dataset_is_valid_and_can_be_scored(name, tmp_path):
    generate(name.lower(), "Small", tmp_path / "d.h5")
    assert check_dataset(tmp_path / "d.h5").name == name
    with open_dataset(tmp_path / "d.h5") as dataset:
        assert max(shape[0] for split in SPLITS for shape in dataset.split(split).shapes) <= 576
        scores = score(dataset, "test", copy_input)
        assert tuple(scores) == dataset.info.metrics
    assert all(0.01 < value < np.inf for value in scores.values())


@pytest.mark.parametrize(
    ("name", "states", "pairs"),
    [
        ("MixedParam", (21, 16**2, 1), [[0, 5], [4, 9]]),
        ("MixedDim", (100, 64, 1), [[0, 5], [1, 6]]),
        ("MixedBC", (100, 128**2, 1), [[0, 1], [1, 2]]),
        ("Stochastic", (250, 128**2, 1), [[0, 20], [1, 21]]),
        ("MixedPDE", (101, 128**2, 2), [[0, 5], [1, 6]]),
    ],
)
def test_paper_scale_yields_a_trajectory_without_computing_the_rest(name, states, pairs):
    first = next(SIMULATIONS[name]("paper", 0)[1])
    assert (first.states.shape, first.pairs[:2].tolist()) == (states, pairs)
    assert np.isfinite(first.states).all()


@pytest.mark.parametrize("name", ["LongHorizon", "MixedBC"])
def test_the_seed_decides_the_bytes(name, tmp_path):
    contents = []
    for seed in (0, 0, 1):
        generate(name, "small", tmp_path / "d.h5", seed=seed)
        contents.append((tmp_path / "d.h5").read_bytes())
    assert contents[0] == contents[1] != contents[2]


def test_a_misspelt_name_or_scale_is_refused(tmp_path):
    with pytest.raises(PdecoreError, match="did you mean 'mixedparam'"):
        generate("MixedParams", "small", tmp_path / "d.h5")
    with pytest.raises(PdecoreError, match="unknown scale"):
        generate("Partial", "huge", tmp_path / "d.h5")
