"""From a journal back to the state of its game, and to the log of a finished session."""

import copy
from dataclasses import asdict
from typing import Any

from pdecore.providers import Usage
from pdecore.sessions.journal import Journal, Record
from pdecore.sessions.spec import PlannedSession
from pdecore.sessions.tracks import TRACKS, Game

Log = dict[str, Any]

# What the model is told about a reply that is not read. Half a formula can be a valid formula.
UNREAD = {
    "truncated": "Your reply was cut off at the token limit, so none of it was carried out.",
    "blocked": "Your reply was blocked by the provider, so none of it was carried out.",
    "empty": "Your reply was empty.",
    "other": "Your reply did not end normally, so none of it was carried out.",
}


def play_reply(game: Game, reply: Record) -> str:
    """Play a recorded reply as one turn, and return the feedback."""
    notice = UNREAD.get(reply["stop_reason"])
    feedback = game.step("" if notice else reply["text"], timestamp=reply["time"])
    return f"{notice}\n\n{feedback}" if notice else feedback


def restore_game(planned: PlannedSession, journal: Journal) -> tuple[Game, str | None]:
    """The game after its answered turns, and the first difference from the record, if any."""
    game = TRACKS[planned.spec.track](planned, journal.header["time"])
    for reply, seen in zip(journal.of_type("reply"), journal.of_type("feedback"), strict=False):
        if game.done:
            return game, f"this release would end the session before turn {reply['turn']}"
        play_reply(game, reply)
        if (today := game.carried_out()) != seen["commands"]:
            then, now = ("; ".join(c) or "nothing" for c in (seen["commands"], today))
            difference = f"turn {reply['turn']} carried out [{then}]"
            return game, f"{difference}, but this release would carry out [{now}]"
    return game, None


def session_log(planned: PlannedSession, journal: Journal, *, replay: bool = True) -> Log:
    """The log as the session ended, under today's alias and prices. No provider is needed.

    `session.notes` holds what the user should know, such as a replay that differs.
    """
    (end,) = journal.of_type("end")
    log: Log = copy.deepcopy(end["log"])
    spec, prices = planned.spec, planned.settings.prices
    named = ("model", "provider", "temperature", "reasoning_effort", "max_tokens", "repeat")
    log["config"] |= {name: getattr(spec, name) for name in named} | {"alias": planned.label}
    replies, attempts = journal.of_type("reply"), journal.of_type("attempt")
    for turn, reply, seen in zip(log["turns"], replies, journal.of_type("feedback"), strict=True):
        tries = [_payload(attempt) for attempt in attempts if attempt["turn"] == reply["turn"]]
        turn |= {"feedback": seen["text"], "provider": _payload(reply) | {"attempts": tries}}
    unknown = any(planned.hides_cost(Usage(**r["usage"]), r["stop_reason"]) for r in replies)
    log["usage"] = asdict(journal.usage) | {
        "cost": None if unknown else journal.usage.cost(prices),
        "unread_replies": sum(reply["stop_reason"] in UNREAD for reply in replies),
    }
    notes = []
    if replay:
        game, difference = restore_game(planned, journal)
        # Two templates can give one prompt, and this session belongs with the planned one's others.
        log["config"]["prompt_template"] = game.prompt.template_hash
        notes += [f"{difference}; the recorded result is used"] if difference else []
    if end["reason"] == "context":
        notes.append(f"the context was full after turn {len(replies)}, which ended the session")
    log["session"] = {"key": spec.key, "ended_by": end["reason"], "notes": notes}
    return log


def _payload(record: Record) -> Record:
    return {name: value for name, value in record.items() if name not in ("type", "time", "turn")}
