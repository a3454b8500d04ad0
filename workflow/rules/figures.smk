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
AUDIT_FIGURES = [layout.figure("audit"), layout.figure("spectra")]
DESIGN_FIGURES = [layout.figure("design")]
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
        [captioned("figure", path) for path in FIGURES],
        README_FIGURE,
    log:
        layout.log("figures"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/draw_figures.py"


rule audit_figures:
    """Logged against exact scores with the causes of failure, and the spectra."""
    input:
        runs=layout.table("runs"),
        rescoring=layout.table("rescoring"),
        replay=layout.table("replay"),
        spectra=layout.table("spectra"),
        code=code("draw_figures"),
    output:
        [captioned("figure", path) for path in AUDIT_FIGURES],
    log:
        layout.log("audit_figures"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/draw_figures.py"


rule design_figure:
    """Error and success of the design track's reference policies against the readings."""
    input:
        design_curves=layout.table("design_curves"),
        code=code("draw_figures"),
    output:
        [captioned("figure", path) for path in DESIGN_FIGURES],
    log:
        layout.log("design_figure"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/draw_figures.py"
