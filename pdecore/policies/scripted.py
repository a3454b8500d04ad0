"""The `mock` player: a fixed script that exercises a whole session with no language model."""


def scripted_reply(turns_played: int, queries: int) -> str:
    """Query `queries` sines, solve, and submit. The confidence is a constant, not a belief."""
    if turns_played < queries:
        return f"Scripted reply: the next sine.\nQUERY: sin({turns_played + 1}*pi*x)"
    if turns_played == queries:
        return "Scripted reply: fit the stored queries.\nCOMPUTE: solve\nCOMPUTE: check x*(1-x)"
    return "Scripted reply: submit the fit.\nConfidence: a=90%, b=90%, c=90%, f=90%\nPREDICT:"


def scripted_design_reply(turns_played: int, queries: int) -> str:
    """Run `queries` experiments with pairs of sines, and submit. The confidence is a constant."""
    if turns_played >= queries:
        return "Scripted reply: submit the estimate.\nConfidence: 50%\nPREDICT:"
    source, sensor = (f"sin({mode + 1}*pi*x)" for mode in divmod(turns_played, 4))
    return f"Scripted reply: the next pair.\nConfidence: 50%\nQUERY: s = {source}; phi = {sensor}"
