import io
from typing import NamedTuple

import pytest

from pdecore.cli import main
from tests.providers.servers import Server
from tests.sessions.support import solver


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def pdecore(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder. The first argument is split at spaces."""
    folder = tmp_path / "a project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI"):
        monkeypatch.delenv(f"{name}_API_KEY", raising=False)

    def command(line, *more, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed) if isinstance(typed, str) else typed)
        status = main([*line.split(), *map(str, more)])
        return Outcome(status, *capsys.readouterr())

    return command


@pytest.fixture
def server():
    with Server(solver) as running:
        yield running
