import pytest
import yaml

from pdecore import PdecoreError
from pdecore.config import Settings, load_settings
from pdecore.schema import parse_seeds
from tests.support import ROOT


def test_the_shipped_config_states_the_defaults():
    assert load_settings(yaml.safe_load((ROOT / "config/config.yaml").read_text())) == Settings()


@pytest.mark.parametrize("written", ["1-3 7", "1, 2, 3, 7", [1, "2 - 3", 7, 7]])
def test_seeds_are_read_in_the_usual_forms(written):
    assert parse_seeds(written) == [1, 2, 3, 7]


def test_case_single_values_empty_keys_and_foreign_keys_are_read(capsys):
    settings = load_settings(
        {"Archives": "runs.zip", "paper": {"ENGINE": "Typst"}, "controls": None, "owner": "lab"}
    )
    assert (str(*settings.archives), settings.paper.engine) == ("runs.zip", "typst")
    assert "'owner'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"archive": []}, "config: unknown key 'archive'; did you mean 'archives'"),
        ({"controls": {"difficulties": ["hrad"]}}, r"controls.difficulties\[0\].*'hard'"),
        ({"controls": {"fresh_seeds": "9-1"}}, "fresh_seeds: '9-1' is neither"),
        ({"controls": {"fresh_seeds": "1-99999999999"}}, "limit of 100,000"),
        ({"paper": {"engine": "word"}}, "paper.engine: should be .*, not 'word'"),
    ],
)
def test_a_mistake_gets_one_line(config, message):
    with pytest.raises(PdecoreError, match=message) as caught:
        load_settings(config)
    assert "\n" not in str(caught.value)
