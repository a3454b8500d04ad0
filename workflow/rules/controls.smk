rule score_controls:
    input:
        code=layout.code("numerics", "policies", "analysis/controls", "analysis/tables"),
    output:
        layout.table("controls"),
    log:
        layout.log("score_controls"),
    params:
        controls=settings.controls.model_dump(),
    script:
        "../scripts/score_controls.py"
