"""The scorer: subsets, rollouts, bad predictions, and what a predictor gets to see."""

import numpy as np
import pytest

pytest.importorskip("h5py")

from pdecore.errors import PdecoreError
from pdecore.solvers.data.info import DatasetInfo
from pdecore.solvers.data.reading import open_dataset
from pdecore.solvers.data.writing import Trajectory, frame_pairs, write_dataset
from pdecore.solvers.metrics.scoring import DIVERGED, copy_input, score, zero

pytestmark = pytest.mark.slow


def ramp(name, slope, points=2, channels=1, **fields):
    """Frame t is t * slope everywhere."""
    states = slope * np.arange(4)[:, None, None] * np.ones((points, channels))
    arrays = {"states": states, "coordinates": np.zeros((points, 1)), "pairs": frame_pairs(4)}
    return Trajectory(name=name, split="test", **arrays, **fields)


@pytest.fixture
def dataset(tmp_path):
    def dataset(*items, channels=1, **info):
        sizes = {"dimensions": 1, "input_channels": channels, "output_channels": channels}
        write_dataset(tmp_path / "d.h5", DatasetInfo(name="ramps", **sizes, **info), items)
        return open_dataset(tmp_path / "d.h5")

    return dataset


@pytest.mark.parametrize(("aggregate", "rmse"), [("average", 2), ("pool", (56 / 8) ** 0.5)])
@pytest.mark.parametrize("batch_size", [1, 16])
def test_subsets_are_averaged_or_pooled(dataset, aggregate, rmse, batch_size):
    items = ramp("a", 1, subset="a"), ramp("b", 3, points=6, subset="b")
    data = dataset(*items, subsets=("a", "b"), aggregate=aggregate)
    assert score(data, "test", copy_input, batch_size=batch_size) == {"rmse": pytest.approx(rmse)}


def test_a_padded_channel_is_not_scored(dataset):
    data = dataset(ramp("a", 1, channels=2, channel_mask=[1, 0]), channels=2)
    assert score(data, "test", lambda batch: [s.inputs * [1, np.nan] for s in batch])["rmse"] == 1


def test_a_rollout_feeds_predictions_back_and_averages_over_steps(dataset):
    data = dataset(ramp("a", 1), ramp("b", 1), rollout=True)
    assert score(data, "test", copy_input) == {"rmse": (1 + 2 + 3) / 3}
    assert score(data, "test", lambda batch: [s.inputs + 1 for s in batch]) == {"rmse": 0}


@pytest.mark.parametrize("rollout", [False, True])
@pytest.mark.parametrize("value", [np.nan, np.inf, -1e300])
def test_divergence_is_a_value(dataset, rollout, value):
    data = dataset(ramp("a", 1), rollout=rollout, metrics=("rmse", "mass"))
    scores = score(data, "test", lambda batch: np.full((1, 2, 1), value))
    assert scores == {"rmse": DIVERGED, "mass": DIVERGED}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [([np.zeros(2)], r"\(2,\), not \(2, 1\)"), ([], "0 predictions"), (None, "not arrays")],
)
def test_a_malformed_prediction_is_refused(dataset, reply, cause):
    with pytest.raises(PdecoreError, match=cause):
        score(dataset(ramp("a", 1)), "test", lambda batch: reply)


def test_a_predictor_sees_one_shape_no_target_and_no_later_frame(dataset):
    calls = []

    def predict(batch):
        assert all(sample.target is None for sample in batch)
        calls.append([sample.inputs[:, 0].tolist() for sample in batch])
        return zero(batch)

    score(dataset(ramp("a", 1), ramp("b", 10, points=1), ramp("c", 100)), "test", predict)
    assert calls == [batch for t in range(3) for batch in ([[t] * 2, [100 * t] * 2], [[10 * t]])]
