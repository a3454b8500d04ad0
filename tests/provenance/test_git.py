import os
import shutil
import subprocess

import pytest

from pdecore.provenance.git import git_state

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
UNKNOWN = {"commit": None, "dirty": None}


def commit(folder, *paths):
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["GIT_CONFIG_GLOBAL"] = os.devnull
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "--", *paths], ["commit", "--allow-empty", "-m", "Start"]):
        subprocess.run([*git, *step], env=env, check=True, capture_output=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], env=env, text=True).strip()


@pytest.fixture
def study(tmp_path, monkeypatch):
    folder = tmp_path / "study"
    folder.mkdir()
    (folder / "Snakefile").write_text("rules")
    monkeypatch.chdir(folder)
    return folder


def test_only_watched_files_make_a_commit_dirty(study):
    head = commit(study, "Snakefile")
    watched = [study / "Snakefile", "config", study.parent / "package"]
    (study / "notes.txt").write_text("no source")
    assert git_state(watched) == {"commit": head, "dirty": False}
    (study / "Snakefile").write_text("edited")
    assert git_state(watched) == {"commit": head, "dirty": True}


def test_a_parent_repository_counts_only_if_it_tracks_the_study(study):
    assert git_state(["Snakefile"]) == UNKNOWN
    commit(study.parent)
    assert git_state(["Snakefile"]) == UNKNOWN
    head = commit(study.parent, "study")
    assert git_state(["Snakefile"]) == {"commit": head, "dirty": False}


def test_without_the_git_program(study, monkeypatch):
    commit(study, "Snakefile")
    monkeypatch.setenv("PATH", "")
    assert git_state(["Snakefile"]) == UNKNOWN
