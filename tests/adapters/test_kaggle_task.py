import runpy
import sys
from pathlib import Path

import pytest

from pdecore.archive.study import load_study
from pdecore.errors import PdecoreError
from tests.adapters.scripts import SOLVING

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples" / "kaggle_benchmark.py"


@pytest.fixture
def kbench(isolated):
    return pytest.importorskip("kaggle_benchmarks")


@pytest.fixture
def play(kbench):
    from pdecore.adapters.kaggle_task import play

    return play


@pytest.fixture
def scripted(kbench):
    class Scripted(kbench.LLMChat):
        """Each word counts as one token."""

        def __init__(self, replies):
            super().__init__(name="scripted/sines", support_temperature=True)
            self.replies, self.requests = replies, []

        def invoke(self, messages, system, **settings):
            self.requests.append(([message.text for message in messages], settings))
            reply = self.replies[sum(message.sender is self for message in messages)]
            if isinstance(reply, Exception):
                raise reply
            meta = {"input_tokens": 100, "output_tokens": len(reply.split())}
            meta["input_tokens_cost_nanodollars"] = 10**6
            return kbench.actors.llms.LLMResponse(reply, "QUERY: x*(1-x)", meta=meta)

    return Scripted


def test_the_example_saves_logs_that_validate(scripted):
    task = runpy.run_path(str(EXAMPLE))["success_rate"]
    assert task.run(scripted(SOLVING), ["easy"], [1, 2]).result == 1
    runs = load_study(["pdecore-logs"]).runs
    assert [(run.arm.model, run.seed) for run in runs] == [("scripted/sines", s) for s in (1, 2)]
    assert (runs[0].usage.input_tokens, runs[0].usage.cost) == (900, 0.009)


def test_a_saved_session_is_not_played_again(play, scripted):
    llm = scripted(SOLVING)
    assert play(llm, "easy", 1, folder="my logs") == play(llm, "easy", 1, folder="my logs")
    assert len(llm.requests) == len(SOLVING)
    play(llm, "easy", 1, folder="my logs", repeat=2)
    assert [run.repeat for run in load_study(["my logs"]).runs] == [1, 2]


def test_reasoning_and_cut_off_replies_are_not_acted_on(play, scripted):
    llm = scripted(["QUERY: sin(pi*x) * (1 + x)", "", "<think>\nQUERY: x-x**3\n</think>\nHm."])
    log = play(llm, "easy", 1, max_turns=3, max_tokens=6, temperature=0.5, reasoning="low")
    assert (log["queries"], log["usage"]["unread_replies"]) == ([], 2)
    history, settings = llm.requests[-1]
    assert history[:2] == [log["prompt"]["system"], log["prompt"]["opening"]]
    assert history[-2:] == ["(no reply)", log["turns"][1]["feedback"]]
    assert settings == {"seed": 0, "temperature": 0.5, "reasoning": "low", "max_tokens": 6}


@pytest.mark.parametrize(("batch", "raised"), [(False, ConnectionError), (True, PdecoreError)])
def test_an_outage_leaves_no_log(kbench, play, scripted, monkeypatch, batch, raised):
    monkeypatch.setattr(kbench.config, "continue_with_exceptions", batch)
    with pytest.raises(raised):
        play(scripted([SOLVING[0], ConnectionError()]), "easy", 1)
    assert list(Path("pdecore-logs").iterdir()) == []


def test_importing_contacts_no_host_and_writes_nothing(kbench, run_offline, tmp_path):
    run_offline(sys.executable, "-c", "import pdecore.adapters.kaggle_task")
    assert list(tmp_path.iterdir()) == []
