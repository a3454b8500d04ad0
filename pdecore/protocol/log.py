"""A session's log: the original program's keys with their meaning, and what replay needs."""

import math
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from pdecore.numerics.arrays import Array
from pdecore.numerics.difficulties import FIELDS
from pdecore.numerics.efficiency import error_by_count, summarise_efficiency
from pdecore.numerics.rows import stack_rows
from pdecore.numerics.scoring import field_errors, pointwise_errors
from pdecore.numerics.tasks import Task
from pdecore.protocol.diagnostics import TERMS, behaviour, block_spectra, sigma_curves
from pdecore.protocol.events import (
    Checked,
    Event,
    Inspected,
    Measured,
    Queried,
    Refused,
    Solved,
    Turn,
)
from pdecore.protocol.feedback import ESTIMATE_DECIMALS

if TYPE_CHECKING:
    from pdecore.protocol.session import Session
    from pdecore.protocol.turns import BaseSession

SCHEMA_VERSION = 1

Json = dict[str, Any]


def write_log(session: "Session") -> Json:
    queries, solves = session.events(Queried), session.events(Solved)
    rows = stack_rows([query.row for query in queries]) if queries else None
    logged_solves = [_solve(session, n, solve) for n, solve in enumerate(solves, start=1)]
    efficiency = summarise_efficiency(error_by_count(session.engine, rows) if rows else {})
    results = asdict(efficiency)
    if session.done and solves:
        results |= {
            "coefficient_errors": _with_total(field_errors(solves[-1].estimate, session.task)),
            "pointwise_errors": _with_total(pointwise_errors(solves[-1].estimate, session.task)),
        }
    task = session.task
    task_config = {
        "difficulty": task.difficulty,
        "n_basis": task.n_basis,
        "unknowns": task.level.unknowns,
        "seed": task.seed,
    }
    log = log_skeleton(session, task_config, session.engine.name, session.engine.warning) | {
        "solves": logged_solves,
        "queries": [
            {"query_number": n, **_measured(session, query), "rhs_value": query.moment}
            for n, query in enumerate(queries, start=1)
        ],
        "verifications": [_check(session, check) for check in session.events(Checked)],
        "term_integrals": [
            _measured(session, event) | dict(zip(TERMS, event.row.term_integrals[0], strict=True))
            for event in session.events(Inspected)
        ],
        "error_curves": [
            {"query_count": solve["queries_at_solve"]}
            | {f"{name}_error": error for name, error in solve["coeff_errors"].items()}
            for solve in logged_solves
        ],
        "results": results,
        "ground_truth": _truth(session.task),
        "behavioral_metrics": behaviour(session, logged_solves, results),
        "metacognitive": {
            "confidence_reports": _confidence_reports(session),
            "refused_confidence_reports": sum(t.reply.refused_confidences for t in session.turns),
            "sigma_curves": sigma_curves(rows) if rows else [],
        },
    }
    strict: Json = strict_json(log)
    return strict


def log_skeleton(
    session: "BaseSession", task_config: Json, engine: str, engine_warning: str | None = None
) -> Json:
    """The keys that the log of every track starts with. They are enough to replay it."""
    return {
        "schema_version": SCHEMA_VERSION,
        "status": session.status,
        "config": _config(session, task_config, engine),
        "engine_warning": engine_warning,
        "prompt": {"system": session.prompt.system, "opening": session.prompt.opening},
        "turns": [_turn(turn) for turn in session.turns],
    }


def strict_json(value: Any) -> Any:
    """Plain lists, dicts and numbers, with null in place of NaN and infinity."""
    if isinstance(value, dict):
        return {key: strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [strict_json(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _config(session: "BaseSession", task_config: Json, engine: str) -> Json:
    limits = session.limits
    return {
        "model": "unnamed",
        "provider": None,
        "temperature": None,
        "reasoning_effort": None,
        **session.player,
        **task_config,
        "max_queries": limits.max_queries,
        "max_turns": limits.max_turns,
        "min_queries": limits.min_queries,
        "budget_source": "auto" if limits.default_budget else "manual",
        "prompt_condition": session.condition,
        "prompt_hash": session.prompt.hash,
        "prompt_template": session.prompt.template_hash,
        "engine": engine,
        "timestamp": datetime.fromtimestamp(session.started, UTC).strftime("%Y-%m-%dT%H:%M:%S"),
    }


def _turn(turn: Turn) -> Json:
    return {
        "turn": turn.number,
        "timestamp": turn.timestamp,
        "role": "assistant",
        "content": turn.text,
        "parsed_actions": _parsed_actions(turn),
        "commands": [_command(event) for event in turn.events],
        "feedback": turn.feedback,
    }


def _parsed_actions(turn: Turn) -> list[str]:
    """The reply's kinds of content, in written order."""
    commands = turn.reply.commands
    kinds = [c.action if c.action in ("query", "predict") else "compute" for c in commands]
    if turn.reply.has_prose or not kinds:
        opening = turn.text.lstrip(" \t\r\n*#`").lower()
        kinds.insert(len(kinds) if opening.startswith(tuple(kinds)) else 0, "reasoning")
    return kinds


def _command(event: Event) -> Json:
    return {
        "action": event.command.action,
        "argument": event.text if isinstance(event, Measured) else event.command.text,
        "stray_text": event.command.stray_text,
        "refusal": event.reason if isinstance(event, Refused) else None,
    }


def event_time(session: "BaseSession", event: Event) -> Json:
    return {"turn": event.turn, "timestamp": session.turns[event.turn - 1].timestamp}


def _measured(session: "Session", event: Measured) -> Json:
    return {**event_time(session, event), "test_function": event.text}


def _check(session: "Session", check: Checked) -> Json:
    return _measured(session, check) | {
        "predicted_lhs": check.predicted,
        "actual_rhs": check.moment,
        "discrepancy": abs(check.predicted - check.moment),
    }


def _solve(session: "Session", number: int, solve: Solved) -> Json:
    shown = np.round(solve.estimate, ESTIMATE_DECIMALS)
    spectra = block_spectra(solve.rows)
    return {
        "solve_number": number,
        **event_time(session, solve),
        "queries_at_solve": len(solve.rows),
        "n_equations": len(solve.rows),
        "n_unknowns": shown.size,
        "coefficients": dict(zip(FIELDS, shown, strict=True)),
        "coeff_errors": _with_total(field_errors(shown, session.task)),
        "test_function_taxonomy": solve.families,
        "block_conditioning": {term: block["condition"] for term, block in spectra.items()},
    }


def _with_total(errors: Array) -> Json:
    return {**dict(zip(FIELDS, errors, strict=True)), "total": errors.sum()}


def _truth(task: Task) -> Json:
    fields = dict(zip(FIELDS, task.coefficients, strict=True))
    lines = ["-(a u')' + b u' + c u = f on (0, 1), u(0) = u(1) = 0, with P_j = P_j(2x-1)"]
    for name, values in fields.items():
        terms = " ".join(f"{value:+.4g} P_{j}" for j, value in enumerate(values) if value)
        lines.append(f"  {name} = {terms.removeprefix('+') or 0}")
    return {**{f"{k}_coeffs": v for k, v in fields.items()}, "pde_string": "\n".join(lines)}


def _confidence_reports(session: "Session") -> list[Json]:
    """The last report of each reply that has one."""
    query_turns = [query.turn for query in session.events(Queried)]
    return [
        {
            "turn": turn.number,
            "query_count": sum(earlier < turn.number for earlier in query_turns),
            **asdict(turn.reply.confidences[-1]),
        }
        for turn in session.turns
        if turn.reply.confidences
    ]
