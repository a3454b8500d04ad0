"""The built-in agent: a planner, a coder and a debugger, all played by one backbone."""

import re
from dataclasses import asdict

from pdecore.providers import Completion
from pdecore.solvers.search.candidate import read_files, show_files
from pdecore.solvers.search.entries import best_round
from pdecore.solvers.search.history import describe_history
from pdecore.solvers.search.lab import CONTEXT_FULL, Lab, Report
from pdecore.solvers.search.texts import text

ROLES = ("planner", "coder", "debugger")
LOG_CHARACTERS = 4000

_HEADING = r"^(?:[^\w\n]|[\d_]){{0,16}}(?:{})[*_ ]*(?::[*_ ]*|$)"
_CHANGE = re.compile(
    rf"{_HEADING.format('CHANGE')}(.*?)(?={_HEADING.format('FILES|STEPS')}|\Z)", re.I | re.M | re.S
)
_UNUSABLE = {"truncated": "was cut off at max_tokens", "blocked": "was blocked"}


def play_round(lab: Lab) -> Report:
    best = best_round(lab.history)
    origin = f"the files of round {best.number}" if best else "a pointwise MLP with an MSE loss"
    config = show_files({"config.yaml": lab.files["config.yaml"]})
    history = describe_history(lab.history)
    planned = _ask(lab, "planner", history=history, origin=origin, config=config)
    plan = planned.text.strip()
    # Half a plan can still be carried out, unlike half a file.
    if not plan or planned.stop_reason == "blocked":
        return Report("", _fault("planner", planned, "was empty"))
    strategy = _strategy(plan)

    files, role, failure = dict(lab.files), "coder", ""
    reply = _ask(lab, role, plan=plan, files=show_files(files))
    for repair in range(1, lab.retries + 2):
        written = {} if reply.stop_reason in _UNUSABLE else read_files(reply.text)
        if not written:
            fault = _fault(role, reply, "held no file")
            return Report(strategy, f"{failure}; then {fault}" if failure else fault)
        files |= written
        trial = lab.train(files)
        if not trial.failure or repair > lab.retries:
            break
        role, failure = "debugger", trial.failure
        reply = _ask(
            lab,
            role,
            repair=repair,
            retries=lab.retries,
            plan=plan,
            files=show_files(files),
            failure=failure,
            log=trial.log[-LOG_CHARACTERS:].strip() or "(Nothing was printed.)",
        )
    return Report(strategy)


def wording() -> list[str]:
    """Part of a search's identity."""
    return [text(name) for role in ROLES for name in (role, f"{role}-system")]


def _ask(lab: Lab, role: str, **fields: object) -> Completion:
    prompt = text(role).format(number=lab.number, **asdict(lab.brief), **fields)
    return lab.ask(role, text(f"{role}-system"), prompt)


def _fault(role: str, reply: Completion, otherwise: str) -> str:
    if reply == CONTEXT_FULL:
        return f"the {role}'s prompt did not fit the model's context"
    return f"the {role}'s reply {_UNUSABLE.get(reply.stop_reason, otherwise)}"


def _strategy(plan: str) -> str:
    stated = _CHANGE.search(plan)
    return (stated and stated[1].strip()) or plan
