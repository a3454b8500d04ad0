import math

import pandas as pd
import pytest

from pdecore.errors import PdecoreError
from pdecore.reporting.templating import fill


@pytest.fixture
def render(tmp_path):
    def render(source, **facts):
        (tmp_path / "paper.md").write_bytes(source.encode())
        return fill(tmp_path / "paper.md", facts)

    return render


@pytest.mark.parametrize("study", [{}, {"rate": None}, {"rate": math.nan}, {"rate": pd.NA}])
@pytest.mark.parametrize(
    "use",
    [
        "{{ study.rate }}",
        "{{ study['rate'] | percent }}",
        "{{ study.rate | counted('run') }}",
        "{% if study.rate > 0.5 %}high{% endif %}",
        "{% if study.rate %}some{% endif %}",
    ],
)
def test_an_absent_value_is_named_with_its_line(render, study, use):
    with pytest.raises(PdecoreError, match=r"paper\.md:2: 'rate'"):
        render(f"First.\n{use}\n", study=study)


def test_an_absent_value_can_be_asked_about(render):
    assert render("{{ 'yes' if x.y is defined else 'no' }}", x={"y": math.nan}) == "no"


def test_a_nan_inside_a_list_is_refused(render):
    with pytest.raises(PdecoreError, match=r"paper\.md:1: .*NaN"):
        render("{% for x in xs %}{{ x }}{% endfor %}", xs=[1, math.nan])


def test_a_syntax_error_is_placed(render):
    with pytest.raises(PdecoreError, match=r"paper\.md:2"):
        render("First.\n{% fi %}\n")


def test_tags_neither_join_words_nor_split_paragraphs(render):
    source = "a{% if x %} b{% endif %}\nc\n{% for y in [\n1] %}\nd\n{% endfor %}\n\n# E {#sec:e}\n"
    assert render(source, x=True) == "a b\nc\nd\n\n# E {#sec:e}\n"
    assert render("\ufeff" + source.replace("\n", "\r\n"), x=True) == render(source, x=True)
