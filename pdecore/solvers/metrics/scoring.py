"""The one scorer, for every dataset and method."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from pdecore.errors import PdecoreError
from pdecore.solvers.data.info import DatasetInfo
from pdecore.solvers.data.reading import Dataset, StoredTrajectory
from pdecore.solvers.data.sample import Array, Sample
from pdecore.solvers.metrics.registry import METRICS

# Samples of one shape, without targets, to one (Q or P, C_out) array each.
Predict = Callable[[list[Sample]], Iterable[ArrayLike]]

# Every metric's value once a prediction holds NaN or exceeds DIVERGENCE_LIMIT in size.
DIVERGED = math.inf
DIVERGENCE_LIMIT = 1e30


def copy_input(samples: list[Sample]) -> list[Array]:
    return [sample.copy_input() for sample in samples]


def zero(samples: list[Sample]) -> list[Array]:
    return [np.zeros(sample.output_shape, np.float32) for sample in samples]


def score(
    dataset: Dataset, split: str, predict: Predict, *, batch_size: int = 16
) -> dict[str, float]:
    """Each of `dataset.info.metrics`. A prediction of the wrong shape raises `PdecoreError`."""
    info = dataset.info
    # subset -> rollout step -> metric -> (sum of errors, count)
    totals: dict[str, dict[int, Array]] = defaultdict(dict)
    for step, sample, prediction in predictions(dataset, split, predict, batch_size=batch_size):
        if diverged(prediction):
            return dict.fromkeys(info.metrics, DIVERGED)
        steps = totals[sample.subset if info.aggregate == "average" else ""]
        key = step if info.rollout else 0
        steps[key] = steps.get(key, 0) + _tally(prediction, sample, info)
    if not totals:
        raise PdecoreError(f"{dataset.path}: the {split} split has no samples")
    return {
        name: fmean(
            fmean(METRICS[name].finish(*tally[row]) for tally in steps.values())
            for steps in totals.values()
        )
        for row, name in enumerate(info.metrics)
    }


def predictions(
    dataset: Dataset, split: str, predict: Predict, *, batch_size: int = 16
) -> Iterator[tuple[int, Sample, Array]]:
    """(step, true sample, prediction) for every pair. A rollout ends where it diverges.

    One pair's input may be an earlier pair's target. So a batch holds at most one pair of a
    trajectory, and pairs come in the order of time: an answer is due before its truth is shown.
    """
    trajectories = dataset.split(split).trajectories
    for first in range(0, len(trajectories), batch_size):
        yield from _follow(trajectories[first : first + batch_size], predict, dataset.info.rollout)


def diverged(prediction: Array) -> bool:
    return not np.abs(prediction).max() <= DIVERGENCE_LIMIT


def _follow(
    trajectories: Sequence[StoredTrajectory], predict: Predict, rollout: bool
) -> Iterator[tuple[int, Sample, Array]]:
    orders = [np.argsort(each.pairs[:, 0], kind="stable") for each in trajectories]
    latest: dict[int, Array] = {}
    for step in range(max(map(len, orders))):
        batches: dict[object, dict[int, Sample]] = defaultdict(dict)
        for index, (trajectory, order) in enumerate(zip(trajectories, orders, strict=True)):
            if step < len(order) and not (index in latest and diverged(latest[index])):
                pair = int(order[step])
                shape = trajectory.counts(pair), trajectory.grid_shape
                batches[shape][index] = trajectory.sample(pair)
        for batch in batches.values():
            questions = [_question(sample, latest.get(index)) for index, sample in batch.items()]
            answers = _ask(predict, questions)
            for (index, sample), answer in zip(batch.items(), answers, strict=True):
                if rollout:
                    latest[index] = answer
                yield step, sample, answer


def _question(sample: Sample, state: Array | None) -> Sample:
    """The sample as a predictor sees it: no target, and in a rollout its own last answer."""
    inputs = sample.inputs.copy()
    if state is not None:
        inputs[:, : state.shape[1]] = state
    return replace(sample, inputs=inputs, target=None)


def _ask(predict: Predict, questions: list[Sample]) -> list[Array]:
    reply = predict(questions)
    try:
        answers = [np.asarray(each, np.float64) for each in reply]
    except (TypeError, ValueError) as error:
        raise PdecoreError(f"the predictions are not arrays of numbers: {error}") from None
    if len(answers) != len(questions):
        raise PdecoreError(f"got {len(answers)} predictions for {len(questions)} samples")
    for question, answer in zip(questions, answers, strict=True):
        if answer.shape != question.output_shape:
            raise PdecoreError(
                f"a prediction has shape {answer.shape}, not {question.output_shape}"
            )
    return [np.where(q.channel_mask, a, 0.0) for q, a in zip(questions, answers, strict=True)]


def _tally(prediction: Array, sample: Sample, info: DatasetInfo) -> Array:
    return np.array([METRICS[name].tally(prediction, sample, info) for name in info.metrics])
