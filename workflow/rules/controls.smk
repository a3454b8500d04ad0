rule score_controls:
    input:
        code=code("score_controls"),
    output:
        layout.table("controls"),
    log:
        layout.log("score_controls"),
    params:
        controls=settings.controls.model_dump(),
    conda:
        ENVIRONMENT
    script:
        "../scripts/score_controls.py"
