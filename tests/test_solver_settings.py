import pytest

from pdecore import PdecoreError
from pdecore.config import load_settings


def test_names_are_read_in_any_case_and_copy_is_always_scored():
    solvers = load_settings({"solvers": {"datasets": "mixedbc", "methods": ["fno"]}}).solvers
    assert (list(solvers.files), solvers.scored_methods) == (["MixedBC"], ["copy", "FNO"])


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"methods": ["UNet"]}, "unknown method 'UNet'"),
        ({"own_data": {"../up": "a.h5"}}, "names a folder"),
        ({"own_data": {"partial": "a.h5"}}, "name of another dataset"),
        ({"memory_cap_gb": 0}, "memory_cap_gb"),
    ],
)
def test_a_mistake_is_named(section, message):
    with pytest.raises(PdecoreError, match=message):
        load_settings({"solvers": section})


def searching(models=("Mine",), **search):
    wanted = {"backbones": "mine", "datasets": "mixedbc"} | search
    return {
        "models": {alias: {"provider": "mock"} for alias in models},
        "temperature": 0.3,
        "solvers": {"datasets": ["MixedBC"], "searches": {"main": wanted}},
    }


def test_a_backbone_is_a_configured_model_with_the_studys_defaults():
    backbones = load_settings(searching(models=("Mine", "idle"))).backbones
    assert {alias: model.temperature for alias, model in backbones.items()} == {"Mine": 0.3}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (searching(backbones=["other"]), "main.backbones: unknown model 'other'"),
        (searching(models=()), "`models`, which is empty"),
        (searching(transfer=["partial"]), "add Partial to solvers.datasets"),
        (searching(datasets=["Mixed"]), "searches.main: unknown dataset 'Mixed'"),
        (searching(rounds=0), "searches.main.rounds"),
        (searching(backbone="mine"), "did you mean 'backbones'"),
        ({"solvers": {"searches": {"backbones": ["mine"]}}}, "should map names to settings"),
        ({"solvers": {"sandbox": False}}, "'bubblewrap' or 'unsafe-none'"),
    ],
)
def test_a_mistake_in_a_search_is_named(config, message):
    with pytest.raises(PdecoreError, match=message):
        load_settings(config)


def test_with_no_track_a_model_plays_no_session():
    assert load_settings(searching() | {"tracks": []}).plan() == []
