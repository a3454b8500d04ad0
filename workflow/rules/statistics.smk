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
        code=code("tabulate_statistics"),
    output:
        **{name: captioned("table", path) for name, path in STATISTICS_BY_NAME.items()},
    log:
        layout.log("statistics"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/tabulate_statistics.py"
