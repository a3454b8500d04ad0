rule tasks:
    """Draw the archived and the fresh tasks from their seeds."""
    input:
        code=layout.code("numerics", "analysis/task_list"),
    output:
        layout.TASKS,
    log:
        layout.log("tasks"),
    params:
        difficulties=settings.controls.difficulties,
        seeds=settings.controls.archived_seeds + settings.controls.fresh_seeds,
    script:
        "../scripts/tasks.py"
