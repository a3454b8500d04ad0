import pandas as pd

from pdecore.analysis.tables import read_table, write_table
from tests.support import read_csv

NAMES = ["=1+1", "-x", "@key", "'quoted", "NA", "1.0", 'a,b"c', "模型"]


def test_names_stay_text_in_a_spreadsheet_and_read_back_unchanged(tmp_path):
    write_table(pd.DataFrame({"model": NAMES, "gap": -0.1}), tmp_path / "t.csv")
    rows = read_csv(tmp_path / "t.csv")
    assert not any(row["model"].startswith(("=", "-", "@")) for row in rows)
    assert rows[0]["gap"] == "-0.1"
    assert read_table(tmp_path / "t.csv").model.tolist() == NAMES


def test_a_column_of_numeric_names_stays_text(tmp_path):
    write_table(pd.DataFrame({"first_model": ["4.10", "007"]}), tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv").first_model.tolist() == ["4.10", "007"]
