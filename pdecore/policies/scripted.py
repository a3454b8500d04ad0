"""The `mock` player: a fixed script that exercises a whole session with no language model."""


def scripted_reply(turns_played: int, queries: int) -> str:
    """Query `queries` sines, solve, and submit. The confidence is a constant, not a belief."""
    if turns_played < queries:
        return f"Scripted reply: the next sine.\nQUERY: sin({turns_played + 1}*pi*x)"
    if turns_played == queries:
        return "Scripted reply: fit the stored queries.\nCOMPUTE: solve\nCOMPUTE: check x*(1-x)"
    return "Scripted reply: submit the fit.\nConfidence: a=90%, b=90%, c=90%, f=90%\nPREDICT:"
