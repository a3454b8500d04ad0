"""Many sessions at once, and the ways in which they stop."""

import signal
import threading
import time

import pytest

from pdecore import PdecoreError
from pdecore.sessions.journal import read_journal
from pdecore.sessions.runner import UnfinishedError, run_sessions
from tests.providers.servers import Response, Server, error
from tests.sessions.support import MOCK, short_plan

# A cost of 1 for each of the stand-in's replies.
PRICES = {"input": 0, "output": 100_000}


def replies_on_disk(folder):
    return sum(len(read_journal(path).of_type("reply")) for path in folder.rglob("*.jsonl"))


def test_each_endpoint_is_used_up_to_its_own_limit(tmp_path):
    together = threading.Barrier(6 + 2)

    def when_all_have_come(_):
        together.wait(30)
        return "Hm."

    with Server(when_all_have_come) as wide, Server(when_all_have_come) as narrow:
        plan = [
            *short_plan(wide.settings(model="a", max_retries=0), 6),
            *short_plan(wide.settings(model="b", max_retries=0), 6),
            *short_plan(narrow.settings(model="c", max_retries=0), 4),
        ]
        limits = {"default": 6, narrow.settings().endpoint: 2}
        logs = run_sessions(plan, tmp_path, concurrency=limits)
    assert (wide.peak, narrow.peak) == (6, 2)
    assert [log["session"]["key"] for log in logs] == [session.spec.key for session in plan]


@pytest.mark.parametrize(
    ("fault", "requests"),
    [
        (error(429, code="insufficient_quota"), 1),
        (error(400, "unsupported", param="temperature"), 1),
        (error(503), 3),
    ],
)
def test_a_failing_model_stops_alone_early_and_resumably(server, tmp_path, fault, requests):
    server.play([fault])
    plan = short_plan(server.settings(max_retries=0), 5) + short_plan(MOCK, 2)
    with pytest.raises(UnfinishedError, match="5 of 7 sessions are unfinished") as caught:
        run_sessions(plan, tmp_path, concurrency=1)
    assert [log is None for log in caught.value.logs] == [True] * 5 + [False] * 2
    assert (len(server.requests), "\n" in str(caught.value)) == (requests, False)
    server.play(["Hm."])
    assert len(run_sessions(plan, tmp_path)) == 7


def test_one_sessions_outage_does_not_stop_its_models_others(server, tmp_path):
    server.play([error(503), "Hm."])
    with pytest.raises(UnfinishedError, match="1 of 4"):
        run_sessions(short_plan(server.settings(max_retries=0), 4), tmp_path, concurrency=1)


def test_a_model_that_is_given_up_on_waits_for_no_further_retry(server, tmp_path):
    # The first request is told to wait, and three others to come back another day.
    server.play([error(503, retry_after=20), *[error(503, retry_after=86_400)] * 3, "Hm."])
    with pytest.raises(UnfinishedError, match="6 of 6"):
        run_sessions(short_plan(server.settings(), 6), tmp_path, concurrency=2)
    assert len(server.requests) == 4


def test_retries_are_announced_once(server, tmp_path, capsys):
    server.play([error(503, retry_after=0.001)] * 3 + ["Hm."])
    (log,) = run_sessions(short_plan(server.settings(), 1), tmp_path, progress=False)
    assert capsys.readouterr().err.count("(server error, HTTP 503); trying again") == 1
    assert len(log["turns"][0]["provider"]["attempts"]) == 4


def test_the_cap_counts_earlier_builds_and_stops_resumably(server, tmp_path, capsys):
    plan = short_plan(server.settings(prices=PRICES), 3)
    for _ in range(2):
        with pytest.raises(UnfinishedError, match=r"spending_cap 2\.5"):
            run_sessions(plan, tmp_path, concurrency=1, spending_cap=2.5)
        assert len(server.requests) == 3
    run_sessions(plan, tmp_path, spending_cap=7)
    assert len(server.requests) == 6
    assert "600 input and 60 output tokens, cost 6.0000" in capsys.readouterr().err


def test_a_server_without_token_counts_cannot_slip_past_the_cap(server, tmp_path, capsys):
    server.play([Response({"choices": [{"message": {"content": "Hm."}}]})])
    plan = short_plan(server.settings(prices=PRICES), 3)
    with pytest.raises(UnfinishedError, match="no token counts, so spending_cap"):
        run_sessions(plan, tmp_path, concurrency=1, spending_cap=2.5)
    assert len(server.requests) == replies_on_disk(tmp_path) == 1

    free = short_plan(server.settings(prices={"input": 0, "output": 0}), 3)
    assert [log["usage"]["cost"] for log in run_sessions(free, tmp_path, spending_cap=1)] == [0] * 3
    assert [log["usage"]["cost"] for log in run_sessions(plan, tmp_path)] == [None] * 3
    assert "without token counts, left out above: 6" in capsys.readouterr().err


def test_missing_prices_and_keys_are_named_before_any_work(server, tmp_path):
    plan = short_plan(MOCK, 1) + short_plan(server.settings(api_key_env="UNSET_KEY"), 1)
    with pytest.raises(PdecoreError, match="needs prices for stand-in;"):
        run_sessions(plan, tmp_path, spending_cap=1)
    with pytest.raises(PdecoreError, match="UNSET_KEY"):
        run_sessions(plan, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_saves_the_reply_under_way(server, tmp_path, capsys):
    def interrupt(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        deadline = time.monotonic() + 30
        while "Ctrl-C again" not in capsys.readouterr().err and time.monotonic() < deadline:
            time.sleep(0.05)
        return "Hm."

    server.play(interrupt)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(UnfinishedError, match="interrupted") as caught:
            run_sessions(short_plan(server.settings(), 3), tmp_path, concurrency=1)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert caught.value.interrupted
    assert len(server.requests) == replies_on_disk(tmp_path) == 1


def test_a_bug_in_a_thread_reaches_the_caller(tmp_path):
    with pytest.raises(ZeroDivisionError):
        run_sessions(short_plan(MOCK, 2), tmp_path, on_turn=lambda turn: 1 / 0)
