"""Play a session with a Kaggle Benchmarks model, and save a log that `archives:` reads.

No task is defined here, because defining one writes a file into the working folder.
"""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

import kaggle_benchmarks as kbench

from pdecore.adapters.hosted import HostedSession, list_problems
from pdecore.errors import PdecoreError
from pdecore.providers.texts import EMPTY_TURN
from pdecore.sessions.replay import Log
from pdecore.sessions.spec import spec_key


def play(
    llm: Any,
    difficulty: str,
    seed: int,
    *,
    folder: str | Path = "pdecore-logs",
    repeat: int = 1,
    condition: str | None = None,
    engine: str | None = None,
    max_queries: int | None = None,
    max_turns: int | None = None,
    min_queries: int | None = None,
    temperature: float = 0,
    reasoning: str | None = None,
    max_tokens: int | None = None,
) -> Log:
    """The log of one session of `llm`, a `kbench.LLMChat`. One saved in `folder` is not replayed.

    An error of the model's service is raised, and leaves no log.
    """
    problem, *others = list_problems(
        difficulties=difficulty,
        seeds=seed,
        conditions=condition,
        engine=engine,
        max_queries=max_queries,
        max_turns=max_turns,
        min_queries=min_queries,
        repeats=repeat,
        temperature=temperature,
        max_tokens=max_tokens,
    )
    if others:
        raise PdecoreError("play takes one difficulty, one seed and one condition")
    player = {
        "model": llm.name,
        "provider": "kaggle",
        "temperature": float(temperature) if llm.support_temperature else None,
        "reasoning_effort": reasoning,
        "max_tokens": max_tokens,
        "repeat": int(repeat),
    }
    hosted = HostedSession(problem, player)
    key = spec_key(player | asdict(problem) | {"prompt_hash": hosted.session.prompt.hash})
    model = re.sub(r"[^A-Za-z0-9._+-]", "_", llm.name)[:80]
    path = Path(folder, f"run_{model}_{problem.name}_r{repeat}_{key[:12]}.json")
    if not path.exists():
        # Made first, so that a folder that cannot be made costs no request.
        path.parent.mkdir(parents=True, exist_ok=True)
        _save(_converse(llm, hosted, problem.name), path)
    log: Log = json.loads(path.read_bytes())
    return log


def _converse(llm: Any, hosted: HostedSession, name: str) -> Log:
    session, player = hosted.session, hosted.session.player
    limit = player["max_tokens"]
    is_google = isinstance(llm, kbench.actors.llms.GoogleGenAI)
    extra = {"max_output_tokens" if is_google else "max_tokens": limit} if limit else {}
    message = session.prompt.opening
    with kbench.chats.new(name, system_instructions=session.prompt.system) as chat:
        while not session.done:
            text = llm.prompt(
                message,
                # The package always sends a sampling seed, and one seed would make repeats alike.
                seed=player["repeat"] - 1,
                temperature=player["temperature"],
                reasoning=player["reasoning_effort"],
                extra_api_params=extra,
            )
            reply = chat.messages[-1]
            # The package drops the stop reason, so the token count is the only sign of a cut.
            spent = (reply.usage and reply.usage.output_tokens) or 0
            cut_off = limit is not None and spent >= limit
            thoughts = reply.reasoning_traces or ""
            message = hosted.play(text, "truncated" if cut_off else "complete", thoughts)
            if not text.strip():
                reply.is_visible_to_llm = False
                llm.send(EMPTY_TURN)
    if not session.done:  # In batch mode, a chat outside a task swallows errors.
        raise PdecoreError(f"{name} stopped after {len(session.turns)} turns, and has no score")
    log, usage = hosted.log(), chat.usage
    nanodollars = usage.total_cost_nanodollars
    log["usage"] |= {
        "input_tokens": usage.input_tokens or 0,
        "output_tokens": usage.output_tokens or 0,
        "cost": None if nanodollars is None else nanodollars / 1e9,
    }
    return log


def _save(log: Log, path: Path) -> None:
    draft = path.with_name(f".{uuid4().hex}.tmp")
    draft.write_text(json.dumps(log, indent=1) + "\n", encoding="ascii")
    draft.replace(path)
