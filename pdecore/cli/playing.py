"""Play planned sessions into an output folder."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stderr

from pdecore.cli.files import require_folder
from pdecore.cli.folder import OutputFolder
from pdecore.cli.terminal import InterruptedWorkError, LastingStream
from pdecore.errors import PdecoreError
from pdecore.sessions.play import OnTurn
from pdecore.sessions.replay import Log
from pdecore.sessions.runner import UnfinishedError, run_sessions
from pdecore.sessions.settings import StudySettings
from pdecore.sessions.spec import PlannedSession


def play_into(
    folder: OutputFolder,
    plan: Sequence[PlannedSession],
    study: StudySettings,
    *,
    on_turn: OnTurn | None = None,
) -> PdecoreError | None:
    """Save the log of each session that finishes. If any did not, return the error that says why.

    Without `on_turn` there is a progress bar.
    """
    if not plan:
        return None
    require_folder(folder.journals, "--output-dir")
    logs: Sequence[Log | None]
    stopped: PdecoreError | None = None
    try:
        with redirect_stderr(LastingStream(sys.stderr)):
            logs = run_sessions(
                plan,
                folder.journals,
                concurrency=study.concurrency,
                full_context=study.full_context,
                on_turn=on_turn,
                progress=on_turn is None,
            )
    except UnfinishedError as error:
        logs = error.logs
        message = str(error).replace("set full_context: submit", "add --full-context submit")
        stopped = (InterruptedWorkError if error.interrupted else PdecoreError)(message)
    for log in filter(None, logs):
        folder.save(log)
    return stopped


def failed_by_provider(log: Log) -> bool:
    """Unscored, with at least half of the replies empty, cut off or blocked."""
    unread = (log.get("usage") or {}).get("unread_replies", 0)
    return log.get("status") == "unscored" and 2 * unread >= len(log["turns"]) > 0
