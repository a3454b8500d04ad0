"""A user's own function as a player."""

import sys
from pathlib import Path

import pytest

from pdecore import PdecoreError
from pdecore.config import load_settings
from pdecore.sessions.runner import UnfinishedError, run_sessions
from pdecore.sessions.workload import Workload
from tests.sessions.support import score
from tests.support import ROOT


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def study(function, **config):
    models = {"mine": {"function": function}}
    return load_settings({"models": models, "seeds": 1, "difficulties": "easy", **config})


def play(function, **config):
    return run_sessions(study(function, **config).plan(), "journals", progress=False)


def write(body, path="mine.py"):
    Path(path).write_text(f"def reply(system, messages):\n    {body}\n")


def test_the_example_plays_both_tracks_and_is_labelled_a_program():
    classic, *design = play(f"{ROOT}/examples/agent.py:reply", tracks=["classic", "design"])
    assert score(classic) < 0.01
    assert [(log["status"], len(log["queries"])) for log in design] == [("submitted", 12)] * 2
    assert {log["config"]["alias"] for log in (classic, *design)} == {"mine (program)"}


def test_an_edit_plays_again_and_nothing_else_does():
    def said(**config):
        return play("mine.py:reply", max_turns=1, **config)[0]["turns"][0]["content"]

    write("return 'A' + messages[0].role")
    assert said() == "Auser"
    Path("mine.py").write_bytes(Path("mine.py").read_bytes().replace(b"\n", b"\r\n"))
    assert said(temperature=1, spending_cap=1) == "Auser"
    assert len(list(Path("journals").rglob("*.jsonl"))) == 1
    write("return 'B' + messages[0].role")
    assert said() == "Buser"


def test_a_module_is_found_in_the_study_and_its_file_is_an_input():
    Path("lab_agents").mkdir()
    write("return 'hello'", "lab_agents/first.py")
    assert Workload(study("lab_agents.first:reply")).agent_files == ["lab_agents/first.py"]
    assert play("lab_agents.first:reply", max_turns=1)[0]["turns"][0]["content"] == "hello"


@pytest.mark.parametrize(
    ("function", "body", "message"),
    [
        ("gone.py:reply", "pass", "there is no file .*gone.py"),
        ("no_such_agent:reply", "pass", "there is no module 'no_such_agent'"),
        ("mine.py:repyl", "pass", "unknown function 'repyl'; did you mean 'reply'"),
        ("mine.py:reply", "return (", "cannot be loaded: SyntaxError"),
        ("mine.py", "pass", "should be like agents/mine.py:reply"),
    ],
)
def test_a_function_that_cannot_be_had_stops_before_any_session(function, body, message):
    write(body)
    with pytest.raises(PdecoreError, match=message):
        play(function)
    assert not Path("journals").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"raised ZeroDivisionError: division by zero \(line 2\)"),
        ("raise SystemExit", "raised SystemExit"),
        ("print('PREDICT:')", "returned NoneType, but a reply is text"),
    ],
)
def test_a_fault_in_a_turn_is_never_a_score(body, message):
    write(body)
    with pytest.raises(UnfinishedError, match=message) as caught:
        play("mine.py:reply")
    assert caught.value.logs == [None]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"provider": "python"}, "needs a function"),
        ({"provider": "openai", "function": "a.py:f"}, "provider python alone"),
        ({"function": "a.py:f", "temperature": 1}, "so not temperature"),
    ],
)
def test_settings_that_do_not_fit_a_function_are_refused(model, message):
    with pytest.raises(PdecoreError, match=message):
        load_settings({"models": {"mine": model}})
