"""Tokens and cost, for the runs whose logs record them."""

from pdecore.reporting.results import Facts, Results, records


def facts(results: Results) -> Facts:
    usage = results.table("usage")
    return {
        "runs": int(usage["n"].sum()),
        "input_tokens": int(usage["input_tokens"].sum()),
        "output_tokens": int(usage["output_tokens"].sum()),
        "rows": [row | {"name": results.names[row["arm"]]} for row in records(usage)],
    }
