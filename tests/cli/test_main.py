import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from pdecore.cli import COMMANDS
from tests.cli.support import MOCK_SWEEP, logs, served_run
from tests.sessions.support import SOLVER_TURNS, solver, turn_of

PROGRAM = [sys.executable, "-m", "pdecore"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "begin with a command: run, sweep"),
        ("--mock", "begin with a command"),
        ("--verison", "did you mean '--version'?"),
        ("swep", "did you mean 'sweep'?"),
        ("run --dificulty easy", "did you mean '--difficulty'?"),
        ("run --max_turns=3", "did you mean '--max-turns'?"),
        ("sweep --model m", "did you mean '--models'?"),
        ("run --zzz", "unknown flag '--zzz'; see pdecore run --help"),
        ("run --mock easy", "unexpected argument 'easy'"),
        ("run --mock --difficulty eazy", "--difficulty: unknown difficulty 'eazy'; did you mean"),
        ("run --mock --engine exakt", "--engine: unknown engine 'exakt'; did you mean 'exact'?"),
        ("run --model m --provider antropic", "did you mean 'anthropic'?"),
        ("run --mock --seed x", "--seed: invalid int value: 'x'"),
        ("run --mock --seed -1", "--seed: '-1'"),
        ("run --mock --seed", "--seed: expected one argument"),
        ("run --mock --temperature nan", "--temperature: "),
        ("run --mock --max-queries 0", "--max-queries: "),
        ("run --mock --min-queries 99", "--min-queries must be from 0 to the budget 18"),
        ("run", "--model"),
        ("run --model base_url", "'base_url'; set --provider"),
        ("run --model m --base-url localhost:8000", "--base-url: should be an address"),
        (f"run --model gpt-{'x' * 200}", "--model: must be 1 to 200"),
        ("sweep --mock --seeds 9-1", "--seeds: '9-1'"),
        ("sweep --mock --seeds 1-99999", "past the limit"),
        ("sweep --mock --concurrency 0", "--concurrency: "),
        ("play --name=", "--name: "),
        ("show", "required: LOG"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cause(pdecore, line, cause):
    refused = pdecore(line)
    assert (refused.status, refused.out, refused.err.count("\n")) == (2, "", 1)
    assert cause in refused.err


@pytest.mark.parametrize("flag", ["--api-key ", "--api-key=", "--api-key-env "])
def test_a_key_on_the_command_line_is_not_repeated(pdecore, flag):
    refused = pdecore(f"run --model gpt-4.1 {flag}sk-made-up")
    assert "--api-key-env" in refused.err
    assert "sk-made-up" not in refused.err


def test_every_missing_key_is_named_before_any_session(pdecore):
    refused = pdecore("sweep --models claude-x gemini-x --seeds 1")
    assert refused.status == 1
    assert "ANTHROPIC_API_KEY" in refused.err
    assert "GOOGLE_API_KEY" in refused.err
    assert not list(Path("runs").rglob("*.jsonl"))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(pdecore, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        pdecore(f"{command} --help")
    assert capsys.readouterr().out.startswith(f"usage: pdecore {command}")


def test_help_loads_no_large_library():
    line = [sys.executable, "-X", "importtime", "-m", "pdecore", "run", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith("usage: pdecore run")
    assert "argparse" in loaded
    assert not loaded & {"numpy", "pydantic", "matplotlib"}


def test_blas_gets_one_thread_unless_the_user_chose(pdecore, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    pdecore("")
    assert os.environ["OPENBLAS_NUM_THREADS"] == "1"
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "3")
    pdecore("")
    assert os.environ["OPENBLAS_NUM_THREADS"] == "3"


@pytest.mark.parametrize(("line", "saved"), [("--help", 0), (f"{MOCK_SWEEP} --seeds 1", 1)])
def test_a_closed_pipe_is_no_error_and_loses_no_log(pdecore, line, saved):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, *line.split()], stdout=writer, stderr=writer)
    os.close(writer)
    assert (done.returncode, len(logs())) == (0, saved)


@pytest.mark.slow
def test_ctrl_c_saves_the_reply_under_way(pdecore, server):
    asked, signalled = threading.Event(), threading.Event()

    def hesitate(request):
        if turn_of(request) == 3:
            asked.set()
            signalled.wait(60)
        return solver(request)

    server.play(hesitate)
    line = [*PROGRAM, *served_run(server).split()]
    # A shell's background job ignores SIGINT, and a child would inherit that.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(line, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, previous)
    with process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert "Saving" in process.stderr.readline()
        signalled.set()
        assert "resume" in process.stderr.read()
    assert process.returncode == 130
    assert pdecore(served_run(server)).status == 0
    assert len(server.requests) == SOLVER_TURNS
