"""The built-in agent and its history, on made-up trials."""

import pytest

pytest.importorskip("torch")
pytest.importorskip("h5py")
pytest.importorskip("neuralop")
pytestmark = pytest.mark.slow

from pdecore import PdecoreError
from pdecore.providers import Completion
from pdecore.sessions.journal import open_journal
from pdecore.solver_settings import SolverSettings
from pdecore.solvers.identity import describe
from pdecore.solvers.sandbox.outcome import Outcome
from pdecore.solvers.search import Report, describe_history, random_search, show_files, team
from pdecore.solvers.search.entries import Request, SearchRecord, Trial
from pdecore.solvers.search.history import plateau_epoch
from pdecore.solvers.search.loop import Loop
from pdecore.solvers.search.plan import Search
from tests.solvers.search.support import PLAN
from tests.solvers.toy_data import write_waves


class Pretence:
    """A bench on which model.py is its own RMSE, and any other text crashes."""

    def trial(self, number, attempt, files):
        epochs = [
            {"loss": loss, "gradient_norm": 2 * loss, "learning_rate": 0.1, "edge": loss / 2}
            for loss in (4.0, 1.0, 1.0)
        ]
        try:
            stages = {
                "training": Outcome(epochs=epochs, parameters=1234, peak_bytes=5 * 10**8),
                "validation": Outcome(scores={"rmse": float(files["model.py"])}),
            }
        except ValueError:
            stages = {"training": Outcome(failure="it broke", log="early" + "." * 4000 + "late")}
        return Trial(round=number, files=files, data_sha256="", **stages)


def code(content):
    return show_files({"model.py": content})


@pytest.fixture
def play(tmp_path):
    source = describe("waves", "own", write_waves(tmp_path / "waves.h5", grid=False))

    def run(rounds, replies, agent=team.play_round, repeat=1):
        replies = [r if isinstance(r, Completion) else Completion(r) for r in replies]
        planned = Search(SolverSettings(), source, "it", None, None, 2, repeat)
        with open_journal(tmp_path / f"{repeat}.jsonl") as journal:
            record = SearchRecord(journal)
            loop = Loop(planned, record, lambda _: Pretence(), lambda line: None)
            loop.play(rounds, agent, lambda *_: replies.pop(0))
        assert replies == []
        return record

    return run


def test_the_coder_edits_the_best_candidate_and_the_planner_sees_every_round(play):
    replies = [PLAN, code("0.5"), PLAN, code("0.9"), PLAN, "No files.", PLAN, code("0.4")]
    record = play(4, replies)
    assert code("0.5") in record.first(Request, round=4, role="coder").prompt
    assert [played.parent for played in record.rounds()] == [None, 1, 1, 1]
    history = describe_history(record.rounds()[:3])
    assert history in record.first(Request, round=4, role="planner").prompt
    assert history.split("\n\n")[0].splitlines() == [
        "Round 1 [BEST SO FAR]",
        "- strategy: a scripted change.",
        "- files changed from the starter: model.py",
        "- validation: rmse 0.5",
        "- 1,234 parameters, peak memory 0.50 GB, trained in 0 s",
        "- training loss: first 4, best 1, last 1; plateau from epoch 2",
        "- gradient norm: first 8, largest 8, last 2",
        "- learning rate: first 0.1, last 0.1",
        "- loss components in the last epoch: edge 0.5",
    ]
    assert "Round 2 [REGRESSION from round 1]" in history
    assert "- failure: the coder's reply held no file" in history


def test_the_debugger_has_two_tries_and_a_failed_round_leaves_no_files_behind(play):
    record = play(2, [PLAN, code("a"), code("b"), code("c"), PLAN, code("d"), code("0.5")])
    first, second = record.rounds()
    assert (first.failure, len(first.trials)) == ("training: it broke", 3)
    assert (second.failure, second.rmse) == (None, 0.5)
    assert "nn.GELU" in record.first(Request, round=2, role="coder").prompt
    prompt = record.first(Request, role="debugger").prompt
    assert [part in prompt for part in (PLAN, code("a"), "late", "early")] == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("replies", "failure"),
    [
        ([Completion("", stop_reason="empty")], "the planner's reply was empty"),
        ([Completion("No.", stop_reason="blocked")], "the planner's reply was blocked"),
        (
            [PLAN, Completion(code("0.5"), stop_reason="truncated")],
            "the coder's reply was cut off at max_tokens",
        ),
        ([PLAN, code("a"), "Sorry."], "training: it broke; then the debugger's reply held no file"),
    ],
)
def test_an_unusable_reply_fails_its_round(play, replies, failure):
    assert play(1, replies).rounds()[0].failure == failure


def test_a_round_that_is_resumed_differently_is_refused(play):
    def stopping(lab):
        lab.ask("thinker", "", "one question")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play(1, ["paid"], stopping)
    with pytest.raises(PdecoreError, match="its thinker prompt differs from the record"):
        play(1, [], lambda lab: lab.ask("thinker", "", "another question"))
    record = play(1, [], lambda lab: Report(lab.ask("thinker", "", "one question").text))
    assert record.rounds()[0].strategy == "paid"


def test_an_agent_cannot_train_past_its_budget(play):
    with pytest.raises(PdecoreError, match="a round may train 3 times"):
        play(1, [], lambda lab: [lab.train({"model.py": str(n)}) for n in range(4)])


def test_random_search_covers_the_baselines_that_fit_and_differs_by_repeat(play):
    def draws(repeat):
        record = play(40, [], lambda lab: random_search.play_round("small", lab), repeat)
        return [played.strategy for played in record.rounds()]

    first = draws(1)
    names = {strategy.partition(":")[0] for strategy in first}
    assert names == {"GNOT", "Transolver", "Transolver++", "LNO", "AMG"}
    rates = [float(strategy.rpartition(" ")[2]) for strategy in first]
    assert 1e-3 <= min(rates) < 3e-3 < 1e-2 < max(rates) <= 3e-2
    assert draws(2) != first


def test_a_loss_that_still_falls_has_no_plateau():
    assert (plateau_epoch([3, 2, 1]), plateau_epoch([3, 1.01, 1])) == (None, 2)


@pytest.mark.parametrize(
    "plan",
    [
        "### **1. DIAGNOSIS**\n* Change is slow.\n### **2. CHANGE**\nGo deeper.\n### FILES",
        "- **Diagnosis:** shallow.\n- **Change:** Go\n  deeper.\n- **Steps:** one.",
        "Go deeper.",
    ],
)
def test_the_strategy_is_the_plans_change(play, plan):
    assert play(1, [plan, "No files."]).rounds()[0].strategy == "Go deeper."


def test_a_journal_that_lost_a_trial_is_refused(play, tmp_path):
    path = play(2, [PLAN, code("0.5"), PLAN, code("0.9")]).journal.path
    lines = path.read_text().splitlines(keepends=True)
    lines.remove(next(line for line in lines if line.startswith('{"type": "trial"')))
    path.write_text("".join(lines))
    with pytest.raises(PdecoreError, match="a line of round 1 is missing; restore the file"):
        play(3, [])
