import pytest

pytest.importorskip("torch")
pytest.importorskip("h5py")
pytest.importorskip("neuralop")
pytestmark = pytest.mark.slow

from dataclasses import replace

import numpy as np
import torch

from pdecore import PdecoreError
from pdecore.solvers.data.reading import open_dataset
from pdecore.solvers.methods import ARCHITECTURES, Recipe
from pdecore.solvers.models.building import build_network
from pdecore.solvers.training.batches import AtOutputs, TrainingSet, point_features
from pdecore.solvers.training.trainer import diverged, plan_epoch, train
from tests.solvers.toy_data import write_waves

torch.set_num_threads(1)
CPU, RECIPE = torch.device("cpu"), Recipe(1e-2, epochs=3, batch_size=4, gradient_clip=1.0)


@pytest.fixture
def examples(tmp_path):
    """Lines and squares, with points hidden afresh in each epoch."""
    info = {"hidden_fraction": 0.5, "input_channels": 2}
    with open_dataset(write_waves(tmp_path / "w.h5", shapes=((4, 4), (12,)), **info)) as dataset:
        yield TrainingSet(dataset.split("train"))


def fit(name, examples, checkpoint, recipe=RECIPE, **options):
    def build():
        size = ARCHITECTURES[name]["small"]
        return AtOutputs(build_network(name, size, inputs=5, outputs=1, dimensions=2))

    return train(build, examples, recipe, checkpoint, device=CPU, checkpoint_seconds=0, **options)


@pytest.mark.parametrize("name", ["Transolver++", "AMG", "FNO"])
def test_a_resumed_training_ends_with_the_same_weights(name, examples, tmp_path):
    def interrupt(history):
        raise KeyboardInterrupt

    whole, history = fit(name, examples, tmp_path / "whole.pt")
    with pytest.raises(KeyboardInterrupt):
        fit(name, examples, tmp_path / "cut.pt", on_epoch=interrupt)
    seen = []
    resumed, again = fit(
        name, examples, tmp_path / "cut.pt", on_epoch=lambda h: seen.append(len(h))
    )
    assert (seen, again) == ([2, 3], history)
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))
    assert fit(name, examples, tmp_path / "other.pt", replace(RECIPE, seed=2))[1] != history


def test_an_epoch_holds_each_sample_once_in_batches_of_one_shape():
    shapes = list("abababbbc")
    batches = plan_epoch(shapes, RECIPE, 0)
    assert sorted(index for batch in batches for index in batch) == list(range(9))
    assert all(len({shapes[index] for index in batch}) == 1 for batch in batches)
    assert sum(map(len, plan_epoch(shapes, replace(RECIPE, samples_per_epoch=20), 0))) == 20


def test_a_loss_of_ones_own_is_logged_by_parts_and_nan_ends_the_training(examples, tmp_path):
    def loss(prediction, target, batch):
        return prediction.sum() * torch.nan, {"part": 2.0}

    _, history = fit("LNO", examples, tmp_path / "c.pt", loss=loss)
    assert (len(history), history[0]["part"], diverged(history)) == (1, 2.0, True)


def test_a_damaged_checkpoint_is_named(examples, tmp_path):
    (tmp_path / "c.pt").write_text("not weights")
    with pytest.raises(PdecoreError, match=r"c\.pt cannot be read"):
        fit("LNO", examples, tmp_path / "c.pt")


def test_queries_follow_the_inputs_as_flagged_points(examples):
    sample = replace(examples.split[0], queries=np.full((3, 2), 0.5, np.float32))
    features = point_features(sample)
    assert features[-3:].tolist() == 3 * [[0.5, 0.5, 0, 0, 1, 1]]
    assert not features[:-3, 4].any()
