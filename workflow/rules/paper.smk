from pdecore.provenance.lineage import files_under


rule manuscript:
    """Fill the results into the Markdown, and convert it to LaTeX and typst."""
    input:
        source=files_under(layout.MANUSCRIPT),
        tables=[
            *STATISTICS,
            *AUDIT.values(),
            *map(layout.table, ("design", "design_gains", "design_ladder", "design_pairs")),
            *map(layout.table, ("controls", "replay", "usage")),
        ],
        validation=layout.VALIDATION,
        code=code("manuscript"),
    output:
        markdown=layout.PAPER / "paper.md",
        tex=layout.PAPER / "paper.tex",
        typst=layout.PAPER / "paper.typ",
    log:
        layout.log("manuscript"),
    conda:
        ENVIRONMENT
    params:
        figures=FIGURES + AUDIT_FIGURES + DESIGN_FIGURES,
        controls=settings.controls.model_dump(),
    script:
        "../scripts/manuscript.py"


rule pdf:
    """Typeset the paper with pdflatex or, where there is no usable TeX, with typst."""
    input:
        tex=rules.manuscript.output.tex,
        typst=rules.manuscript.output.typst,
        figures=FIGURES + AUDIT_FIGURES + DESIGN_FIGURES,
        code=code("pdf"),
    output:
        captioned("paper", layout.PAPER / "paper.pdf"),
    log:
        layout.log("pdf"),
    conda:
        ENVIRONMENT
    params:
        engine=settings.paper.engine,
    script:
        "../scripts/pdf.py"
