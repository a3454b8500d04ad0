rule load_runs:
    """Read tables and logs into one run model. Any fault stops the build."""
    input:
        tables=TABLES_IN_USE,
        kaggle=[layout.KAGGLE_LOGS] if settings.kaggle_logs else [],
        logs=lambda wildcards: archive_files(settings.archives),
        sessions=SESSION_LOGS,
        pins=layout.PINNED_HASHES,
        code=code("load_runs"),
    output:
        runs=layout.RUNS,
        report=layout.VALIDATION,
    log:
        layout.log("load_runs"),
    conda:
        ENVIRONMENT
    params:
        published=settings.published,
        archives=[str(path) for path in [*ARCHIVES, *SESSION_LOGS]],
        # Snakemake misses a file that is replaced by an older one, as mv and unzip do.
        contents=lambda wildcards: fingerprint([*TABLES_IN_USE, *archive_files(settings.archives)]),
    script:
        "../scripts/load_runs.py"


rule replay:
    """Measure every run's queries again, and score them on each engine."""
    input:
        runs=layout.RUNS,
        code=code("replay"),
    output:
        replay=captioned("table", layout.table("replay")),
        efficiency=layout.table("efficiency"),
        spectra=layout.table("spectra"),
    log:
        layout.log("replay"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/replay.py"
