FIGURES = [
    layout.figure(name)
    for name in (
        "task",
        "success",
        "tool_use",
        "improvement",
        "diversity",
        "calibration",
        "controls",
        "conditioning",
    )
]
README_FIGURE = str(layout.FIGURES / "success.png")


rule figures:
    """The paper's figures as vector PDFs, and one PNG for the README."""
    input:
        runs=layout.table("runs"),
        success=layout.table("success"),
        behaviour=layout.table("behaviour"),
        confidence=layout.table("confidence"),
        reliability=layout.table("reliability"),
        controls=layout.table("controls"),
        replay=layout.table("replay"),
        code=code("draw_figures"),
    output:
        FIGURES,
        README_FIGURE,
    log:
        layout.log("figures"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/draw_figures.py"
