"""Play one session, with each turn on disk before the next request."""

import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from pdecore.errors import PdecoreError
from pdecore.providers import Attempt, CancelledError, Completion, ContextTooLongError, Message
from pdecore.sessions.journal import FORMAT, Journal, open_journal, read_journal
from pdecore.sessions.players import Player, Players
from pdecore.sessions.replay import Log, play_reply, restore_game, session_log
from pdecore.sessions.settings import FullContext
from pdecore.sessions.spec import PlannedSession
from pdecore.sessions.store import locate_journals, remember_renames
from pdecore.sessions.tracks import TRACKS, Game

# Providers refuse a history that has an empty turn in it.
EMPTY_TURN = "(no reply)"


@dataclass(frozen=True)
class PlayedTurn:
    session: PlannedSession
    number: int
    completion: Completion
    feedback: str


OnTurn = Callable[[PlayedTurn], None]


def play_session(
    planned: PlannedSession,
    folder: str | Path,
    *,
    player: Player | None = None,
    on_turn: OnTurn | None = None,
    full_context: FullContext = "stop",
) -> Log:
    """Play, resume or just read the session whose journal is in `folder`, and return its log.

    `on_turn` sees each new turn. A `PdecoreError` leaves the session unscored and resumable.
    """
    (path,) = locate_journals([planned], folder)
    journal = read_journal(path)
    remember_renames([planned], [journal], folder)
    if journal.finished:
        return session_log(planned, journal)
    player = player or Players()(planned)
    return play_journal(planned, path, player, on_turn=on_turn, full_context=full_context)


def play_journal(
    planned: PlannedSession,
    path: Path,
    player: Player,
    *,
    on_turn: OnTurn | None = None,
    cancelled: threading.Event | None = None,
    full_context: FullContext = "stop",
) -> Log:
    with open_journal(path) as journal:
        if journal.finished:  # Another process has got there first.
            return session_log(planned, journal)
        game = _resume(planned, journal) if journal.records else _begin(planned, journal)
        reason = "protocol"
        while not game.done:
            try:
                completion = _ask(player, journal, cancelled)
            except ContextTooLongError as error:
                if full_context == "stop" or not journal.of_type("reply"):
                    raise ContextTooLongError(
                        f"{error}; give the server a longer context, or set full_context: submit "
                        "to end a session that fills it as if its turns had run out"
                    ) from None
                reason = "context"
                break
            feedback = _answer(game, journal)
            if on_turn:
                on_turn(PlayedTurn(planned, len(journal.of_type("reply")), completion, feedback))
        journal.append("end", reason=reason, log=game.final_log())
        return session_log(planned, journal, replay=False)


def _begin(planned: PlannedSession, journal: Journal) -> Game:
    game = TRACKS[planned.spec.track](planned, None)
    journal.append(
        "session",
        format=FORMAT,
        spec=asdict(planned.spec),
        alias=planned.alias,
        settings=planned.settings.public(),
        prompt={"system": game.prompt.system, "opening": game.prompt.opening},
    )
    return game


def _resume(planned: PlannedSession, journal: Journal) -> Game:
    game, difference = restore_game(planned, journal)
    if difference:
        raise PdecoreError(
            f"{journal.path} cannot be resumed: {difference}; finish it with the release that "
            "began it, or move it out of the folder to play the session anew"
        )
    journal.append("resumed", alias=planned.alias, settings=planned.settings.public())
    if len(journal.of_type("reply")) > len(journal.of_type("feedback")):
        _answer(game, journal)
    return game


def _ask(player: Player, journal: Journal, cancelled: threading.Event | None) -> Completion:
    """The conversation comes from the journal, so a resumed model sees what it saw before."""
    if cancelled is not None and cancelled.is_set():
        raise CancelledError("stopped before the next request")
    prompt, replies = journal.header["prompt"], journal.of_type("reply")
    messages, turn = [Message("user", prompt["opening"])], len(replies) + 1
    for reply, feedback in zip(replies, journal.of_type("feedback"), strict=True):
        said = reply["text"] if reply["text"].strip() else EMPTY_TURN
        messages += [Message("assistant", said), Message("user", feedback["text"])]

    def record(attempt: Attempt) -> None:
        journal.append("attempt", turn=turn, **asdict(attempt))

    completion = player.complete(prompt["system"], messages, on_attempt=record, cancelled=cancelled)
    journal.append("reply", turn=turn, **asdict(completion))
    return completion


def _answer(game: Game, journal: Journal) -> str:
    reply = journal.of_type("reply")[-1]
    feedback = play_reply(game, reply)
    journal.append("feedback", turn=reply["turn"], text=feedback, commands=game.carried_out())
    return feedback
