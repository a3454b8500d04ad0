AUDIT = {
    name: layout.table(name)
    for name in (
        "rescoring",
        "exact_success",
        "exact_pairs",
        "conditioning",
        "amplitude",
        "null_family",
        "stray_text",
        "power",
    )
}


rule audit_runs:
    """Tell the models' choice of measurements apart from the numerics that scored it."""
    input:
        runs=layout.RUNS,
        replay=layout.table("replay"),
        code=code("audit_runs"),
    output:
        **{name: captioned("table", path) for name, path in AUDIT.items()},
    log:
        layout.log("audit_runs"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_runs.py"
