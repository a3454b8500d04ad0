report: "../report/workflow.rst"


def captioned(kind, path):
    """An output that `snakemake --report` shows, with the caption workflow/report/KIND-NAME.rst."""
    name = Path(path).stem
    return report(
        str(path),
        caption=f"../report/{kind}-{name}.rst",
        category={"paper": "Paper", "figure": "Figures", "table": "Tables"}[kind],
        labels={kind: name},
    )
