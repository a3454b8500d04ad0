import os
import socket
import subprocess
from pathlib import Path

import pytest

OFFLINE = Path(__file__).parent / "offline"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Both harnesses write into the working folder and read settings from the environment."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("INSPECT_", "MODEL_PROXY_", "KAGGLE_", "BENCHMARK_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHON_DOTENV_DISABLED", "1")
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / ".home"))
    contacted = []

    def refuse(*arguments, **options):
        contacted.append(arguments)
        raise OSError("the tests are offline")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert contacted == []
    assert not (tmp_path / "contacted.txt").exists()


@pytest.fixture
def run_offline():
    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(OFFLINE)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
