import math

import pytest

from pdecore.errors import PdecoreError
from pdecore.reporting import markdown as md


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (md.integer, (2874,), "2,874"),
        (md.fixed, (-0.004,), "0.00"),
        (md.fixed, (-0.25,), "−0.25"),
        (md.signed, (0.25,), "+0.25"),
        (md.signed, (0.004,), "0.00"),
        (md.percent, (0.999,), "99.9%"),
        (md.percent, (0.0001,), "0.1%"),
        (md.percent, (1,), "100%"),
        (md.scientific, (9.47e-5,), r"$9.5{\times}10^{-5}$"),
        (md.scientific, (9.97,), "10"),
        (md.scientific, (0.0123,), "0.012"),
        (md.scientific, (math.inf,), r"$\infty$"),
        (md.p_value, (1e-6,), r"$1.0{\times}10^{-6}$"),
        (md.counted, (0, "run"), "no runs"),
        (md.counted, (1, "query", "queries"), "one query"),
        (md.counted, (180, "run"), "180 runs"),
        (md.out_of, (0, 2, "run"), "none of two runs"),
        (md.out_of, (1, 45, "pair"), "1 of 45 pairs"),
        (md.listing, (["a"],), "a"),
        (md.listing, (["a", "b", "c_"],), r"a, b and c\_"),
        (md.text, (0.01,), "0.01"),
        (md.text, ("é\n中",), r"é \[U\+4E2D\]"),
    ],
)
def test_wording(function, arguments, expected):
    assert function(*arguments) == expected


@pytest.mark.parametrize("function", [md.text, md.integer, md.percent, md.scientific, md.word])
@pytest.mark.parametrize("value", [None, math.nan])
def test_an_absent_number_is_refused(function, value):
    with pytest.raises(PdecoreError):
        function(value)
