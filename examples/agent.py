"""An agent for either track, in plain Python. See docs/agents.md.

It keeps no state: all that it knows is read from the conversation on each call.
"""

import re


def reply(system, messages):
    budget = int(re.search(r"You have (\d+) queries", system)[1])
    turns_played = len(messages) // 2
    if "QUERY: s =" in system:
        return design_reply(system, messages, turns_played, budget)
    if turns_played < budget:
        return f"QUERY: sin({turns_played + 1}*pi*x)"
    return "COMPUTE: solve" if turns_played == budget else "PREDICT:"


def design_reply(system, messages, turns_played, budget):
    """Alternate an experiment with a free solve, and aim each at the latest estimate."""
    number, is_solve = divmod(turns_played, 2)
    if number == budget:
        return "PREDICT:"
    if is_solve:
        return "Confidence: 50%\nCOMPUTE: solve"  # A constant: this agent has no belief.
    if "narrow dip" not in system:
        source, sensor = divmod(number, 4)
        return f"QUERY: s = cos({source}*pi*x); phi = cos({sensor}*pi*x)"
    estimate = re.search(r"place = (\S+) \+/- (\S+)", messages[-1].text)
    if number < 3 or not estimate:
        return f"QUERY: s = sin(pi*x); phi = sin({number + 1}*pi*x)"
    # A dipole drives flux through its centre. Aim one to either side of the estimate in turn.
    place, spread = map(float, estimate.groups())
    centre = place + (-1) ** number * max(spread, 0.02)
    dipole = f"(x-{centre:.4f})*exp(-200*(x-{centre:.4f})^2)".replace("--", "+")
    return f"QUERY: s = {dipole}; phi = {dipole}"
