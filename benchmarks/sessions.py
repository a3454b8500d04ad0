"""Thirty sessions, 16 at a time against one at a time.

A loopback stand-in answers the real OpenAI SDK after 200 ms, with a script of ten turns.
"""

import tempfile

from benchmarks.harness import at_least, finish, seconds
from pdecore.sessions.runner import run_sessions
from pdecore.sessions.spec import PlannedSession, plan_session
from tests.providers.servers import Server
from tests.sessions.support import solver


def session_seconds(plan: list[PlannedSession], concurrency: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return seconds(lambda: run_sessions(plan, folder, concurrency=concurrency, progress=False))


if __name__ == "__main__":
    with Server(solver, latency=0.2) as server:  # type: ignore[no-untyped-call]
        plan = [plan_session(server.settings(), "easy", seed) for seed in range(1, 31)]
        session_seconds(plan[:1], 1)  # Imports the SDK.
        together, in_turn = session_seconds(plan, 16), session_seconds(plan, 1)
    print(f"16 at a time: {together:.1f} s; one at a time: {in_turn:.1f} s")
    finish(at_least("speed-up of 16 sessions at a time", in_turn / together, 10))
