"""A solver-design agent with no planner and no debugger. See docs/solver-search.md."""

from pdecore.solvers.search import Lab, Report, describe_history, read_files, show_files


def play_round(lab: Lab) -> Report:
    brief = lab.brief
    parts = [
        f"# Round {lab.number}",
        *(brief.dataset, brief.objective, brief.constraints, brief.interface),
        describe_history(lab.history),
        show_files(lab.files),
        "Improve these files. State your idea in one line, then give each changed file whole.",
    ]
    reply = lab.ask("coder", "You are the coder of a neural PDE solver.", "\n\n".join(parts))
    idea, files = reply.text.strip().partition("\n")[0], read_files(reply.text)
    if reply.stop_reason == "truncated" or not files:
        return Report(idea, failure="the reply held no whole set of files")
    lab.train(files)
    return Report(idea)
