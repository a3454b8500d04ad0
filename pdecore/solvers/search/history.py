"""What the planner is told of earlier rounds. Nothing here knows of the test split."""

from collections.abc import Iterator, Mapping, Sequence

from pdecore.solvers.search.entries import Round, Trial, best_round

_PLATEAU_WITHIN = 0.02
_OF_THE_TRAINER = ("loss", "gradient_norm", "learning_rate")


def describe_history(rounds: Sequence[Round]) -> str:
    best = best_round(rounds)
    described = ("\n".join(_round(each, rounds, each is best)) for each in rounds)
    return "\n\n".join(described) or "No round has been played yet."


def plateau_epoch(losses: Sequence[float]) -> int | None:
    """The first epoch within 2% of the lowest loss, unless that is the last."""
    floor = min(losses) + _PLATEAU_WITHIN * abs(min(losses))
    first = next(epoch for epoch, loss in enumerate(losses, start=1) if loss <= floor)
    return first if first < len(losses) else None


def _round(played: Round, rounds: Sequence[Round], is_best: bool) -> Iterator[str]:
    parent = rounds[played.parent - 1] if played.parent else None
    if played.rmse is None:
        flag = " [FAILED]"
    elif is_best:
        flag = " [BEST SO FAR]"
    elif parent and played.rmse > (parent.rmse or 0):
        flag = f" [REGRESSION from round {parent.number}]"
    else:
        flag = ""
    yield f"Round {played.number}{flag}"
    yield f"- strategy: {played.strategy or 'none was stated'}"
    origin = f"round {parent.number}" if parent else "the starter"
    yield f"- files changed from {origin}: {', '.join(played.changed) or 'none'}"
    if played.result:
        yield from (f"- repaired: {trial.failure}" for trial in played.trials if trial.failure)
    else:
        yield f"- failure: {played.failure}"
    if trial := played.shown:
        yield from _trial(trial)


def _trial(trial: Trial) -> Iterator[str]:
    if trial.scores:
        yield f"- validation: {_values(trial.scores)}"
    if not trial.training or not (epochs := trial.training.epochs):
        return
    peak = max(stage.peak_bytes for stage in trial.stages) / 1e9
    yield (
        f"- {trial.training.parameters:,} parameters, peak memory {peak:.2f} GB, "
        f"trained in {trial.training.seconds:.0f} s"
    )
    losses, norms, rates = ([epoch.get(name) for epoch in epochs] for name in _OF_THE_TRAINER)
    finite = [loss for loss in losses if loss is not None]
    course = {"first": losses[0], "best": min(finite, default=None), "last": losses[-1]}
    if len(finite) < len(losses) or finite[-1] > finite[0]:
        trend = "DIVERGED"
    else:
        plateau = plateau_epoch(finite)
        trend = f"plateau from epoch {plateau}" if plateau else "no plateau"
    yield f"- training loss: {_values(course)}; {trend}"
    largest = max((norm for norm in norms if norm is not None), default=None)
    yield f"- gradient norm: {_values({'first': norms[0], 'largest': largest, 'last': norms[-1]})}"
    yield f"- learning rate: {_values({'first': rates[0], 'last': rates[-1]})}"
    if parts := {name: value for name, value in epochs[-1].items() if name not in _OF_THE_TRAINER}:
        yield f"- loss components in the last epoch: {_values(parts)}"


def _values(values: Mapping[str, float | None]) -> str:
    return ", ".join(f"{k} {'not finite' if v is None else f'{v:.4g}'}" for k, v in values.items())
