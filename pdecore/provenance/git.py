"""The commit that a study was built from."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict


class GitState(TypedDict):
    commit: str | None
    dirty: bool | None


def git_state(watched: Iterable[str | Path]) -> GitState:
    """The working directory's commit, and whether anything under `watched` departs from it.

    A repository further up counts only if it tracks this study's Snakefile.
    """
    ours = Path(".git").exists() or _git("ls-files", "--", "Snakefile")
    commit = _git("rev-parse", "--verify", "HEAD") if ours else None
    if commit is None:
        return GitState(commit=None, dirty=None)
    places = [Path(os.path.relpath(place)) for place in watched]
    inside = [str(place) for place in places if ".." not in place.parts]
    changes = _git("status", "--porcelain", "--untracked-files=normal", "--", *inside)
    return GitState(commit=commit, dirty=None if changes is None else bool(changes))


def _git(*arguments: str) -> str | None:
    # Inside a git hook these variables point at the hook's repository.
    foreign = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "--literal-pathspecs", *arguments],
            env={name: value for name, value in os.environ.items() if name not in foreign},
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode(errors="replace").strip()
