from functools import cache

from pdecore.sessions.settings import StudySettings
from pdecore.sessions.workload import Workload

workload = Workload(settings)
SESSION_LOGS = [layout.SESSION_LOGS] if settings.models else []


@cache
def survey_journals():
    """Called only if the target needs the sessions, and on a dry run too."""
    with exit_on_error():
        if workload.missing and workflow.is_main_process:
            logger.info(workload.describe_missing())
        return workload.token


onstart:
    if any(job.name == "play_sessions" for job in workflow.dag.needrun_jobs()):
        with exit_on_error():
            workload.require_keys()


rule play_sessions:
    """Play what is missing, and derive every log. The journals in archive/ are no output."""
    input:
        prompt=[settings.prompt] if settings.prompt else [],
        code=layout.code("numerics", "protocol", "policies/scripted", "providers", "sessions"),
    output:
        logs=directory(layout.SESSION_LOGS),
        receipt=layout.SESSION_RECEIPT,
    log:
        layout.log("play_sessions"),
    # It waits on the network, which a cluster's nodes may lack, and needs this process's token.
    localrule: True
    params:
        study=settings.model_dump(mode="json", include=set(StudySettings.model_fields)),
        journals=lambda wildcards: survey_journals(),
    script:
        "../scripts/play_sessions.py"


rule usage:
    """Tokens and cost of every arm whose logs record them."""
    input:
        runs=layout.RUNS,
        code=layout.code("archive/run", "analysis/arms", "analysis/tables", "analysis/usage"),
    output:
        layout.table("usage"),
    log:
        layout.log("usage"),
    script:
        "../scripts/tabulate_usage.py"
