rule tasks:
    """Draw the archived and the fresh tasks from their seeds."""
    input:
        code=code("tasks"),
    output:
        layout.TASKS,
    log:
        layout.log("tasks"),
    params:
        difficulties=settings.controls.difficulties,
        seeds=settings.controls.archived_seeds + settings.controls.fresh_seeds,
    conda:
        ENVIRONMENT
    script:
        "../scripts/tasks.py"
