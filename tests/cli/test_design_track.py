from pathlib import Path

import pytest

from tests.cli.support import log_paths, logs, read_strictly, summary
from tests.support import ROOT, write_json

DESIGN = "--track design --difficulty easy"


@pytest.mark.parametrize("family", ["smooth", pytest.param("defect", marks=pytest.mark.slow)])
def test_a_script_plays_to_a_score_that_is_drawn_and_shown(pdecore, family):
    outcome = pdecore(f"run --mock {DESIGN} --family {family}")
    (log,), (path,) = logs(), log_paths()
    ending = f"error = {log['results']['error']:.3g}"
    assert f"Result for mock (scripted): {family} easy, seed 42" in outcome.out
    assert len(list(Path("runs").glob(f"run_{family}_easy_s42_mock_*_dashboard.png"))) == 1
    for record in (path, *Path("runs").rglob("*.jsonl")):
        assert ending in pdecore("show", record).out
    assert "already finished" in pdecore(f"run --mock {DESIGN} --family {family} --no-plot").err


def test_sweeps_of_both_tracks_share_a_folder_and_not_a_summary(pdecore):
    sweep = "sweep --mock --difficulties easy --seeds 1 --no-plot"
    pdecore(sweep)
    assert "successes" in pdecore(f"{sweep} --track design").out
    assert "1 of 1 runs are already" in pdecore(f"{sweep} --family defect").err
    path = Path("runs/sweep_results_design.json")
    entries = read_strictly(path)
    assert (len(summary()), [entry["family"] for entry in entries]) == (1, ["smooth", "defect"])
    assert "2 design-track runs are valid" in pdecore("validate runs").out
    write_json(path, [entries[0] | {"error": 0.0}])
    assert "[0].error: is 0.0" in pdecore("validate", path).err


def test_a_person_resumes_and_a_second_game_meets_other_noise(pdecore):
    play, query = f"play {DESIGN} --min-queries 1 --no-plot", "QUERY: s = 1; phi = x\n"
    assert "resumes" in pdecore(play, typed=query).err
    assert "Result for human: smooth easy" in pdecore(play, typed="PREDICT:\n").out
    pdecore(play, typed=f"{query}PREDICT:\n")
    assert len({log["queries"][0]["reading"] for log in logs()}) == 2
    assert "2 design-track runs are valid" in pdecore("validate runs").out


def test_a_function_plays_once_under_its_name(pdecore):
    run = f"run {DESIGN} --model mine --no-plot --function", f"{ROOT}/examples/agent.py:reply"
    assert "Result for mine (program)" in pdecore(*run).out
    assert "already finished" in pdecore(*run).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--track desgin", "--track: unknown track 'desgin'; did you mean 'design'"),
        ("--family rough", "--family: unknown task family"),
        ("--track classic --family defect", "--family: only --track design"),
        ("--track design --engine reference", "--engine: the design track"),
        ("--track design --difficulty extreme", "easy, medium, hard"),
    ],
)
def test_a_mistake_gets_one_line(pdecore, flags, message):
    outcome = pdecore(f"run --mock {flags}")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err
