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
