rule tasks:
    """Draw the archived and the fresh tasks from their seeds."""
    input:
        code=code("tasks"),
    output:
        layout.TASKS,
    log:
        layout.log("tasks"),
    conda:
        ENVIRONMENT
    params:
        difficulties=settings.controls.difficulties,
        seeds=settings.controls.archived_seeds + settings.controls.fresh_seeds,
    script:
        "../scripts/tasks.py"
