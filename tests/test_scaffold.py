import tomllib

import pytest

from pdecore import PdecoreError
from pdecore.cli import main
from pdecore.scaffold import PARTS, create_study
from tests.support import ROOT


def test_the_wheel_ships_what_a_study_needs():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"][
        "targets"
    ]["wheel"]
    assert {*wheel["only-include"], *wheel["force-include"]} == {"pdecore", *PARTS}


def test_a_study_is_laid_out_beside_other_files(tmp_path, capsys):
    (tmp_path / ".gitignore").write_text("mine\n")
    assert main(["init", str(tmp_path)]) == 0
    assert "snakemake paper" in capsys.readouterr().out
    assert (tmp_path / "profiles/default/profile.yaml").is_file()
    assert (tmp_path / ".gitignore").read_text() == "mine\n"
    table = "archive/published/runs.csv"
    assert (tmp_path / table).read_bytes() == (ROOT / table).read_bytes()


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "paper").mkdir()
    with pytest.raises(PdecoreError, match="already holds paper; nothing was written"):
        create_study(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["paper"]
