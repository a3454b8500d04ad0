from pdecore.provenance.git import git_state
from pdecore.provenance.lineage import files_under, leaves

SOURCES = [
    layout.PACKAGE,
    workflow.main_snakefile,
    Path(workflow.basedir, "workflow"),
    "config",
    *workflow.configfiles,
    layout.MANUSCRIPT,
    layout.PINNED_HASHES,
    "constraints.txt",
    "pyproject.toml",
    "run",
]


rule manifest:
    """Hash every input, source file and output of the target `paper`."""
    input:
        outputs=lambda wildcards: list(paper_origins(wildcards)),
        inputs=lambda wildcards: leaves(paper_origins(wildcards)),
        code=lambda wildcards: files_under(*SOURCES),
    output:
        layout.MANIFEST,
    log:
        layout.log("manifest"),
    conda:
        ENVIRONMENT
    params:
        origins=lambda wildcards: workload.add_journals(paper_origins(wildcards)),
        config=settings.model_dump(mode="json"),
        git=lambda wildcards: git_state([*SOURCES, layout.PUBLISHED]),
    script:
        "../scripts/manifest.py"


rule verify:
    """Rehash the manifest's files and name those that changed. With no input, it builds nothing."""
    log:
        layout.log("verify"),
    conda:
        ENVIRONMENT
    script:
        "../scripts/verify.py"


rule deposit:
    """Pack inputs, results, paper and manifest as an RO-Crate, ready for Zenodo."""
    input:
        manifest=layout.MANIFEST,
        pins=layout.PINNED_HASHES,
        code=code("pack_deposit"),
    output:
        layout.DEPOSIT,
    log:
        layout.log("deposit"),
    conda:
        ENVIRONMENT
    params:
        deposit=settings.deposit.model_dump(),
    script:
        "../scripts/pack_deposit.py"
