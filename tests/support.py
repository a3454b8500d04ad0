"""Paths and small builders that several test modules share."""

import csv
import json
from pathlib import Path

from pdecore import Session, make_task

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
ORIGINAL_LOGS = DATA / "logs"
PUBLISHED = ROOT / "archive" / "published"


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def original_log(difficulty, seed):
    """A log that the original program wrote from scripted replies."""
    (path,) = ORIGINAL_LOGS.glob(f"run_{difficulty}_s{seed}_*.json")
    return json.loads(path.read_text())


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def solved_session(difficulty="easy", seed=1, **options):
    """A session that has queried just enough sines, and solved."""
    session = Session(make_task(difficulty, seed), **options)
    for mode in range(1, session.task.level.unknowns + 1):
        session.step(f"QUERY: sin({mode}*pi*x)")
    session.step("COMPUTE: solve")
    return session


def finished_log(difficulty="easy", seed=1, model="scripted-sines", **options):
    player = {"model": model, **options.pop("player", {})}
    session = solved_session(difficulty, seed, player=player, **options)
    session.step("Confidence: a=90%, b=80%, c=70%, f=99%\nPREDICT:")
    return session.log()
