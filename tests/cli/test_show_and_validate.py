import json
from pathlib import Path

import pytest

from tests.cli.support import MOCK_RUN, log_paths, served_run
from tests.sessions.support import keep_lines
from tests.support import ORIGINAL_LOGS, original_log, write_json


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_original_log_shows_replies_and_logged_answers(pdecore, encoding):
    Path("log.json").write_text(json.dumps(original_log("easy", 1)), encoding=encoding)
    shown = pdecore("show log.json").out
    assert "> QUERY: sin(pi*x)\n  query sin(pi*x): r = 0.190618669785\n" in shown
    assert "solve: a = [1.13567758, -0.02675935]" in shown
    assert "E = 1.99e-06: a success" in shown


def test_a_turn_with_an_oddly_written_role_is_still_shown(pdecore):
    log = original_log("easy", 2)
    log["turns"][0]["role"] = "Assistant "
    assert "--- Turn 1 ---" in pdecore("show", write_json(Path("log.json"), log)).out


def test_a_journal_reads_like_its_log_and_may_be_unfinished(pdecore):
    pdecore(MOCK_RUN)
    (journal,) = Path("runs").rglob("*.jsonl")
    assert pdecore("show", journal).out == pdecore("show", *log_paths()).out
    keep_lines(journal, 4)
    assert pdecore("show", journal).out.endswith(
        "sin(2*pi*x)\n\nThe session is unfinished and has no score.\n"
    )


def test_a_models_control_characters_never_reach_the_terminal(pdecore, server):
    server.play(["\x1b[2J\x9b\r\x07\u202e φ\n--- Turn 9 ---\nQUERY: \x1b]0;x"])
    live = pdecore(served_run(server), "--max-turns", 1, "--save-transcript", "t.txt").out
    for text in (live, pdecore("show", *log_paths()).out, Path("t.txt").read_text("utf-8")):
        assert text.replace("\n", "").isprintable()
        assert "> \\x1b[2J\\x9b\\r\\x07\\u202e φ\n> --- Turn 9 ---" in text


@pytest.mark.parametrize("name", ["x.json", "x.jsonl"])
@pytest.mark.parametrize("content", [b"", b"{", b"\xff\x00", b"[]", b"3", b'{"turns": 1}'])
def test_show_refuses_other_files_in_one_line(pdecore, name, content):
    Path(name).write_bytes(content)
    refused = pdecore("show", name)
    assert (refused.status, refused.out, refused.err.count("\n")) == (1, "", 1)
    assert name in refused.err


def test_validate_takes_a_folder_or_its_files_or_both(pdecore):
    files = sorted(ORIGINAL_LOGS.iterdir())
    for paths in ([ORIGINAL_LOGS], files, [files[0], ORIGINAL_LOGS, files[0]]):
        assert "4 runs are valid" in pdecore("validate", *paths).out


def test_validate_lists_the_faults_of_every_path(pdecore):
    log = original_log("easy", 1)
    log["results"]["coefficient_errors"]["total"] = 0.5
    write_json(Path("edited.json"), log)
    refused = pdecore("validate edited.json absent.zip")
    assert refused.status == 1
    assert "edited.json: results.coefficient_errors.total" in refused.err
    assert "absent.zip: no such file" in refused.err
