import io

from tests.cli.support import log_paths, logs
from tests.sessions.support import score
from tests.support import finished_log

PLAY = "play --difficulty easy --seed 1 --no-plot"
QUERIES = [f"QUERY: sin({mode}*pi*x)\n" for mode in range(1, 9)]
ENDING = "COMPUTE: solve\nPREDICT:\n"


class EndsInCtrlC(io.StringIO):
    def readline(self, *_):
        if line := super().readline():
            return line
        raise KeyboardInterrupt


def test_a_reply_ends_at_a_command_or_an_empty_line(pdecore):
    typed = "I wonder.\r\nQUERY: x*(1-x)\r\n\n\nJust a note.\n\nCOMPUTE: solve \\\nPREDICT:\nBye"
    assert pdecore(PLAY, typed=typed).status == 0
    assert [turn["content"] for turn in logs()[0]["turns"]] == [
        "I wonder.\nQUERY: x*(1-x)",
        "Just a note.",
        "COMPUTE: solve\nPREDICT:",
        "Bye",
    ]


def test_a_game_resumes_after_the_end_of_input_and_after_ctrl_c(pdecore):
    assert "resumes" in pdecore(PLAY, typed="".join(QUERIES[:3])).err
    interrupted = pdecore(PLAY, typed=EndsInCtrlC("".join(QUERIES[3:])))
    assert (interrupted.status, len(logs()[0]["turns"])) == (130, 8)
    assert "unfinished" in pdecore("show", *log_paths()).out
    assert "a success" in pdecore(PLAY, typed=ENDING).out
    (log,) = logs()
    assert (log["config"]["model"], score(log)) == ("human", score(finished_log()))


def test_a_second_game_of_one_task_is_a_repeat(pdecore):
    for _ in range(2):
        pdecore(PLAY, typed="".join(QUERIES) + ENDING)
    assert [log["config"]["repeat"] for log in logs()] == [1, 2]
    assert "2 runs are valid" in pdecore("validate runs").out


def test_no_input_leaves_no_log(pdecore):
    assert (pdecore(PLAY).status, logs()) == (0, [])
