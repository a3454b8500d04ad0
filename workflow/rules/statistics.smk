STATISTICS_BY_NAME = {
    name: layout.table(name)
    for name in (
        "runs",
        "success",
        "overall",
        "pairs",
        "conditions",
        "confidence",
        "reliability",
        "behaviour",
    )
}
STATISTICS = list(STATISTICS_BY_NAME.values())


rule statistics:
    """Success rates, paired tests, calibration and behaviour of every arm."""
    input:
        runs=layout.RUNS,
        code=layout.code(
            "numerics",
            "archive/run",
            "archive/published",
            "analysis/arms",
            "analysis/behaviour",
            "analysis/calibration",
            "analysis/cells",
            "analysis/contrasts",
            "analysis/inference",
            "analysis/statistics",
            "analysis/success",
            "analysis/tables",
        ),
    output:
        **STATISTICS_BY_NAME,
    log:
        layout.log("statistics"),
    script:
        "../scripts/tabulate_statistics.py"
