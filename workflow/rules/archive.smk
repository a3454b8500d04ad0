from pdecore.archive.sources import archive_files, fingerprint

TABLES_IN_USE = layout.PUBLISHED_TABLES if settings.published else []
ARCHIVES = [layout.KAGGLE_LOGS, *settings.archives] if settings.kaggle_logs else settings.archives


rule download:
    """Fetch the published runs' full logs from Kaggle. Only `kaggle_logs: true` needs this."""
    input:
        pins=ancient(layout.PINNED_HASHES),
    output:
        layout.KAGGLE_LOGS,
    log:
        layout.log("download"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/download.py"
