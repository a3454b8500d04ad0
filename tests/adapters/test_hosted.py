import pytest

from pdecore.adapters.hosted import HostedSession, list_problems, succeeded, total_error
from pdecore.errors import PdecoreError


@pytest.mark.parametrize("seeds", ["1-3", "1 2 3", ["1", "2", "3"], [1, 2, 3], ["1-2", "3"]])
def test_seeds_in_the_forms_of_a_command_line(seeds):
    problems = list_problems(difficulties="Easy", seeds=seeds, engine=None)
    assert [p.name for p in problems] == [f"easy_s{seed}_standard" for seed in (1, 2, 3)]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"difficulties": "eazy"}, "did you mean 'easy'"),
        ({"engine": "exakt"}, "engine: .*did you mean 'exact'"),
        ({"max_turns": 0}, "max_turns"),
        ({"min_queries": 99}, "min_queries must be from 0"),
        ({"seeds": "1-50000"}, "past the limit"),
    ],
)
def test_bad_arguments_get_one_line(written, message):
    with pytest.raises(PdecoreError, match=message) as caught:
        list_problems(**written)
    assert "\n" not in str(caught.value)


def test_only_a_finished_answer_is_read():
    (problem,) = list_problems(difficulties="easy", seeds=1, max_turns=3)
    hosted = HostedSession(problem)
    assert "cut off" in hosted.play("QUERY: sin(pi*x)", "truncated")
    assert "empty" in hosted.play("<think>\nQUERY: sin(2*pi*x)")
    hosted.play("<think>\nQUERY: sin(3*pi*x)\n</think>\nQUERY: sin(4*pi*x)")
    log = hosted.log()
    assert [query["test_function"] for query in log["queries"]] == ["sin(4*pi*x)"]
    assert log["turns"][0]["provider"]["text"] == "QUERY: sin(pi*x)"
    assert log["usage"]["unread_replies"] == 2
    assert (total_error(log), succeeded(log)) == (None, False)
