rule assign:
    """A job per part."""
    input:
        JOBS.inputs("assign", "part", "clean", "fit", "track", "parent"),
    output:
        directory("_steps/assign/{key}"),
    threads: JOBS.need("assign", "threads", CORES)
    resources:
        mem_mb=JOBS.need("assign", "mem_mb"),
        runtime=JOBS.need("assign", "runtime"),
    params:
        script=JOBS.command("assign"),
    shell:
        "{params.script} {output} {threads}"


rule rules_of_thumb:
    """A short rule per segment."""
    input:
        JOBS.inputs("rules", "clean", "fit", "track"),
    output:
        directory("_steps/rules/{key}"),
    threads: JOBS.need("rules", "threads", CORES)
    resources:
        mem_mb=JOBS.need("rules", "mem_mb"),
        runtime=JOBS.need("rules", "runtime"),
    params:
        script=JOBS.command("rules"),
    shell:
        "{params.script} {output} {threads}"


rule profile:
    """Sizes, means, names and migration."""
    input:
        JOBS.inputs("profile", "clean", "sweep", "fit", "track", "assign", "parent"),
    output:
        directory("_steps/profile/{key}"),
    threads: JOBS.need("profile", "threads", CORES)
    resources:
        mem_mb=JOBS.need("profile", "mem_mb"),
        runtime=JOBS.need("profile", "runtime"),
    params:
        script=JOBS.command("profile"),
    shell:
        "{params.script} {output} {threads}"


rule export:
    """The tables, the model and the workbook."""
    input:
        JOBS.inputs(
            "export",
            "clean",
            "scale",
            "sweep",
            "fit",
            "track",
            "assign",
            "rules",
            "profile",
        ),
    output:
        directory("_steps/export/{key}"),
    threads: JOBS.need("export", "threads", CORES)
    resources:
        mem_mb=JOBS.need("export", "mem_mb"),
        runtime=JOBS.need("export", "runtime"),
    params:
        script=JOBS.command("export"),
    shell:
        "{params.script} {output} {threads}"


rule report:
    """The notebook, run by papermill, and its page."""
    input:
        JOBS.inputs("report", "export"),
    output:
        directory("_steps/report/{key}"),
    threads: JOBS.need("report", "threads", CORES)
    resources:
        mem_mb=JOBS.need("report", "mem_mb"),
        runtime=JOBS.need("report", "runtime"),
    params:
        script=JOBS.command("report"),
    shell:
        "{params.script} {output} {threads}"
