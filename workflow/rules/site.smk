from pdecore.archive.sources import archive_files, fingerprint
from pdecore.provenance.lineage import files_under

SITE = layout.RESULTS / "site"
SITE_TABLES = [
    *("runs", "success", "exact_success", "rescoring", "replay", "efficiency", "controls"),
    *("design", "design_curves", "design_gains", "design_ladder"),
]


rule write_site:
    """A static site of the leaderboard and of every run."""
    input:
        runs=layout.RUNS,
        validation=layout.VALIDATION,
        tables=[layout.table(name) for name in SITE_TABLES],
        sessions=SESSION_LOGS,
        solvers=layout.SOLVER_SITE_DATA if settings.solvers.searches else [],
        static=files_under(layout.PACKAGE / "reporting" / "site" / "static"),
        code=code("write_site"),
    output:
        index=SITE / "index.html",
        assets=directory(SITE / "assets"),
        data=directory(SITE / "data"),
    log:
        layout.log("write_site"),
    conda:
        ENVIRONMENT
    params:
        controls=settings.controls.model_dump(),
        archives=rules.load_runs.params.archives,
        # The words of a log can change while its run, and so every table, stays the same.
        contents=lambda wildcards: fingerprint(archive_files(settings.archives)),
    script:
        "../scripts/write_site.py"
