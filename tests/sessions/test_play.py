"""One session, through the real SDKs and a stand-in server."""

import json

import pytest

from pdecore import PdecoreError, Session, make_task
from pdecore.analysis.usage import usage_table
from pdecore.archive.study import load_study
from pdecore.providers import ContextTooLongError, OutageError
from pdecore.sessions.play import play_session
from pdecore.sessions.runner import run_sessions
from pdecore.sessions.spec import plan_session
from tests.providers.servers import error, openai_reply
from tests.sessions.support import (
    MOCK,
    SOLVER_TURNS,
    easy,
    keep_lines,
    only_journal,
    score,
    solver,
    solver_until,
    turn_of,
)
from tests.support import write_json

CONTEXT_FULL = error(400, "maximum context length is 9 tokens", code="context_length_exceeded")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_log_holds_each_turns_record_replays_and_feeds_the_usage_table(server, tmp_path):
    settings = server.settings(temperature=0.3, prices={"input": 2, "output": 10})
    log = play_session(easy(settings, alias="mine"), tmp_path)
    record = log["turns"][0]["provider"]
    assert (record["stop_reason"], record["sent"]["temperature"]) == ("complete", 0.3)
    again = Session(make_task("easy", 1))
    assert all(again.step(turn["content"]) == turn["feedback"] for turn in log["turns"])
    assert score(again.log()) == score(log) < 0.01
    runs = load_study([write_json(tmp_path / "run.json", log)]).runs
    (row,) = usage_table(runs).itertuples()
    assert (row.model, row.turns, row.input_tokens, row.output_tokens) == ("mine", 10, 1000, 100)
    assert row.cost == pytest.approx(0.003)


@pytest.mark.parametrize("difficulty", ["easy", "extreme"])
def test_the_mock_plays_to_a_score_and_never_passes_for_a_model(tmp_path, difficulty):
    log = play_session(plan_session(MOCK, difficulty, 1, alias="gpt-9"), tmp_path)
    assert (log["config"]["model"], log["config"]["alias"]) == ("mock", "gpt-9 (mock)")
    assert (log["status"], type(score(log))) == ("submitted", float)


def test_a_finished_session_needs_no_call_and_no_key(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", secret := "sk-never-on-disk-123")
    server.play([error(500, f"bad {secret}", retry_after=0), "No idea."])
    planned = easy(server.settings(api_key_env="MY_KEY"), max_turns=2)
    log = play_session(planned, tmp_path)
    assert [len(turn["provider"]["attempts"]) for turn in log["turns"]] == [2, 1]
    assert secret not in json.dumps(log) + only_journal(tmp_path).path.read_text()
    monkeypatch.delenv("MY_KEY")
    assert run_sessions([planned], tmp_path) == [log]
    assert (log["status"], len(server.requests)) == ("unscored", 3)


def test_an_outage_is_no_score_and_the_session_resumes(server, tmp_path):
    server.play(solver_until(4, error(503, retry_after=0)))
    planned = easy(server.settings(max_retries=1))
    with pytest.raises(OutageError):
        play_session(planned, tmp_path)
    assert not only_journal(tmp_path).finished
    server.play(solver)
    log = play_session(planned, tmp_path)
    assert (turn_of(server.requests[0]), len(log["turns"])) == (4, SOLVER_TURNS)
    assert [a["status"] for a in log["turns"][3]["provider"]["attempts"]] == [503, 503, 200]


@pytest.mark.parametrize(
    ("text", "finish", "stop_reason"),
    [
        ("QUERY: x*(1-x)", "length", "truncated"),
        (None, "length", "truncated"),
        ("", "stop", "empty"),
        ("QUERY: x*(1-x)", "content_filter", "blocked"),
        ("QUERY: x*(1-x)", "tool_calls", "other"),
    ],
)
def test_an_unfinished_reply_is_a_turn_with_no_command(
    server, tmp_path, capsys, text, finish, stop_reason
):
    server.play([openai_reply(text, finish), "Hm."])
    (log,) = run_sessions([easy(server.settings(max_tokens=5), max_turns=2)], tmp_path)
    turn = log["turns"][0]
    assert (turn["commands"], turn["content"], log["usage"]["unread_replies"]) == ([], "", 1)
    assert (turn["provider"]["text"], turn["provider"]["stop_reason"]) == (text or "", stop_reason)
    told = capsys.readouterr().err
    assert "no command: 1" in told
    assert stop_reason != "truncated" or "max_tokens" in told


def test_a_resumed_model_sees_what_it_saw(server, tmp_path):
    server.play(["φ₁ first.\nQUERY: sin(pi*x)", openai_reply(None), error(503)])
    planned = easy(server.settings(max_retries=0), max_turns=3)
    with pytest.raises(OutageError):
        play_session(planned, tmp_path)
    edit(only_journal(tmp_path).path, "[Turn 1/3", "An older wording. [Turn 1/3")
    server.play(["Hm."])
    log = play_session(planned, tmp_path)
    _, first, feedback, empty, _ = (text for _, text in server.requests[0].turns)
    assert (first[:2], bool(empty.strip())) == ("φ₁", True)
    assert "An older wording" in feedback
    assert feedback == log["turns"][0]["feedback"]


def test_a_release_that_reads_a_reply_differently_says_so(tmp_path, capsys):
    first = play_session(planned := easy(MOCK), tmp_path)
    path = only_journal(tmp_path).path
    edit(path, "QUERY: sin(2*pi*x)", "Now prose: sin(2*pi*x)")
    (log,) = run_sessions([planned], tmp_path)
    assert score(log) == score(first)
    assert "turn 2 carried out [query sin(2*pi*x)]" in capsys.readouterr().err
    keep_lines(path, 9)
    with pytest.raises(PdecoreError, match=r"cannot be resumed: turn 2 .* \[nothing\]"):
        play_session(planned, tmp_path)


@pytest.mark.parametrize(("turn", "status"), [(10, "auto_submitted"), (3, "unscored")])
def test_a_full_context_is_scored_only_on_request(server, tmp_path, turn, status):
    server.play(solver_until(turn, CONTEXT_FULL))
    planned = easy(server.settings())
    with pytest.raises(ContextTooLongError, match="full_context: submit"):
        play_session(planned, tmp_path)
    log = play_session(planned, tmp_path, full_context="submit")
    (run,) = load_study([write_json(tmp_path / "run.json", log)]).runs
    assert (run.status, run.turns, log["session"]["ended_by"]) == (status, turn - 1, "context")
    assert "max_turns" not in dict(run.arm.settings)


def test_a_prompt_that_does_not_fit_is_never_scored(server, tmp_path):
    server.play([CONTEXT_FULL])
    with pytest.raises(ContextTooLongError):
        play_session(easy(server.settings()), tmp_path, full_context="submit")
