"""Archives that must stop the build, naming file, field and reason."""

import json
import shutil
import zipfile

import pytest

from pdecore import PdecoreError
from pdecore.archive.sources import MAX_MEMBER_BYTES
from pdecore.archive.study import load_study
from tests.support import ORIGINAL_LOGS, PUBLISHED, ROOT, finished_log, original_log, write_json


def faults(*archives, **options):
    with pytest.raises(PdecoreError) as caught:
        load_study(archives, **options)
    return str(caught.value)


def edited(log, path, value):
    parent = log
    for step in path[:-1]:
        parent = parent[step]
    parent[path[-1]] = value
    return log


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (("results", "coefficient_errors", "total"), 1e-9, "coefficient_errors.total: is 1e-09"),
        (("results", "coefficient_errors", "c"), 0.0004132, "coefficient_errors.c: is"),
        (("results", "coefficient_errors", "a"), float("nan"), "coefficient_errors.a: is nan"),
        (("results", "coefficient_errors"), None, "results.coefficient_errors: is missing"),
        (("solves", 0, "coefficients", "a"), [1.0, 0.0], "solves[0].coeff_errors.a: is"),
        (("solves", 0, "coefficients", "a"), [1.0], "solves[0].coefficients: must hold 2"),
        (("solves", 0, "queries_at_solve"), 9, "solves: (turn, stored queries)"),
        (("ground_truth", "b_coeffs", 0), 0.38690329, "ground_truth.b_coeffs: is"),
        (("config", "seed"), 7, "ground_truth.a_coeffs: is"),
        (("config", "seed"), "two", "config.seed: should be a valid integer"),
        (("config", "difficulty"), "brutal", "config.difficulty: unknown difficulty"),
        (("config", "model"), "a\nb", "config.model: must be"),
        (("config", "max_queries"), 5, "queries: has 8 entries, past"),
        (("behavioral_metrics", "queries_used"), 3, "queries_used: is 3, but queries has 8"),
        (("error_curves", 0, "total_error"), 0.5, "error_curves[0].total_error: is 0.5"),
        (("queries", 2, "rhs_value"), -0.0105, "queries[2].rhs_value: is -0.0105"),
        (("schema_version",), 99, "schema_version: is 99"),
        (("turns",), "many", "turns: should be a valid list"),
    ],
)
def test_an_edited_log(tmp_path, path, value, expected):
    message = faults(
        write_json(tmp_path / "run_x.json", edited(original_log("easy", 2), path, value))
    )
    assert "run_x.json" in message
    assert expected in message


def test_all_faults_come_at_once(tmp_path):
    whole = shutil.make_archive(tmp_path / "whole", "zip", ORIGINAL_LOGS)
    (tmp_path / "cut.zip").write_bytes((tmp_path / "whole.zip").read_bytes()[:3000])
    write_json(tmp_path / "more/again.json", original_log("easy", 1))
    write_json(tmp_path / "more/truth.json", edited(finished_log(), ("config", "seed"), 9))
    (tmp_path / "more/run_half.json").write_text('{"config": {')
    (tmp_path / "more/run_deep.json").write_text("[" * 100_000)
    (tmp_path / "empty").mkdir()
    names = ("cut.zip", "more", "empty", "absent")
    message = faults(whole, *(tmp_path / name for name in names))
    for expected in (
        "cut.zip: is not a whole ZIP",
        "again.json: config: duplicate run (scripted-1.0, easy, seed 1, standard) of",
        "truth.json: ground_truth.a_coeffs",
        "run_half.json: is not valid JSON",
        "run_deep.json: is not valid JSON",
        "empty: holds no finished run log",
        "absent: no such file",
    ):
        assert expected in message


def test_a_member_past_the_size_limit(tmp_path):
    with zipfile.ZipFile(
        tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as bundle:
        bundle.writestr("run_big.json", b" " * (MAX_MEMBER_BYTES + 1))
    assert "big.zip/run_big.json: size: 33,554,433 bytes is past the limit of 32 MiB" in faults(
        tmp_path / "big.zip"
    )


def test_a_corrupt_member(tmp_path):
    path = tmp_path / "runs.zip"
    with zipfile.ZipFile(path, "w") as bundle:
        bundle.writestr("run.json", json.dumps(original_log("easy", 2)))
    path.write_bytes(path.read_bytes().replace(b"scripted-1.0", b"scripted-2.0"))
    assert "run.json: cannot be read: Bad CRC" in faults(path)


def test_an_edited_summary(tmp_path):
    path = shutil.copytree(ORIGINAL_LOGS, tmp_path / "logs") / "sweep_results.json"
    summary = json.loads(path.read_text())
    path.unlink()
    summary[1]["total_coeff_error"] = summary[3]["total_coeff_error"] = 0.001
    message = faults(write_json(path, summary).parent)
    assert "sweep_results.json: [1].total_coeff_error: is 0.001" in message
    assert "sweep_results.json: [3].total_coeff_error: is 0.001" in message


def test_edited_published_tables(tmp_path, monkeypatch):
    folder = shutil.copytree(PUBLISHED, tmp_path / "archive/published")
    lines = (folder / "runs.csv").read_text().splitlines()
    lines[1] = lines[1].replace("2.85765574789277e-06,15,false,9", "0.5,15,false,10")
    lines[2] = lines[2].replace("0.43067655807339306", "0.9")
    (folder / "runs.csv").write_text("\n".join([*lines, lines[3]]))
    monkeypatch.chdir(tmp_path)
    message = faults(published="archive/published", pins=ROOT / "provenance/inputs.sha256")
    for expected in (
        "runs.csv: sha256",
        "runs.csv:2: queries: is 10",
        "runs.csv:2: error: is 0.5",
        "runs.csv:3: family_entropy: is 0.9",
        "runs.csv:182: config: duplicate run",
    ):
        assert expected in message


@pytest.mark.parametrize(("key", "value"), [("a", 1.5), ("b", None), ("turn", 99)])
def test_an_impossible_confidence_report(tmp_path, key, value):
    log = edited(finished_log(), ("metacognitive", "confidence_reports", 0, key), value)
    assert "confidence_reports[0]: must hold" in faults(write_json(tmp_path / "run.json", log))


def test_a_pinned_log_that_is_gone(tmp_path):
    folder = write_json(tmp_path / "runs/kept.json", finished_log()).parent
    pins = tmp_path / "pins"
    pins.write_text(f"{'0' * 64}  {folder}/gone.json\n{'0' * 64}  {tmp_path}/unused.zip\n")
    message = faults(folder, pins=pins)
    assert "1 fault:" in message
    assert "gone.json: sha256: is pinned, but the file is missing" in message
