rule score_controls:
    input:
        code=code("score_controls"),
    output:
        captioned("table", layout.table("controls")),
    log:
        layout.log("score_controls"),
    conda:
        ENVIRONMENT
    params:
        controls=settings.controls.model_dump(),
    script:
        "../scripts/score_controls.py"
