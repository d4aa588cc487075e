rule assign:
    """A job per part."""
    input:
        RUN.inputs("assign", "part", "clean", "fit", "track", "parent"),
    output:
        directory("_steps/assign/{key}"),
    threads: RUN.need("assign", "threads")
    resources:
        mem_mb=RUN.need("assign", "mem_mb"),
        runtime=RUN.need("assign", "runtime"),
    params:
        script=RUN.command("assign"),
    shell:
        "{params.script} {output} {threads}"


rule rules_of_thumb:
    """A short rule per segment."""
    input:
        RUN.inputs("rules", "clean", "fit", "track"),
    output:
        directory("_steps/rules/{key}"),
    threads: RUN.need("rules", "threads")
    resources:
        mem_mb=RUN.need("rules", "mem_mb"),
        runtime=RUN.need("rules", "runtime"),
    params:
        script=RUN.command("rules"),
    shell:
        "{params.script} {output} {threads}"


rule profile:
    """Sizes, means, names and migration."""
    input:
        RUN.inputs("profile", "clean", "sweep", "fit", "track", "assign", "parent"),
    output:
        directory("_steps/profile/{key}"),
    threads: RUN.need("profile", "threads")
    resources:
        mem_mb=RUN.need("profile", "mem_mb"),
        runtime=RUN.need("profile", "runtime"),
    params:
        script=RUN.command("profile"),
    shell:
        "{params.script} {output} {threads}"


rule export:
    """The tables, the model and the workbook."""
    input:
        RUN.inputs(
            "export", "clean", "sweep", "fit", "track", "assign", "rules", "profile"
        ),
    output:
        directory("_steps/export/{key}"),
    threads: RUN.need("export", "threads")
    resources:
        mem_mb=RUN.need("export", "mem_mb"),
        runtime=RUN.need("export", "runtime"),
    params:
        script=RUN.command("export"),
    shell:
        "{params.script} {output} {threads}"


rule report:
    """The notebook, run by papermill, and its page."""
    input:
        RUN.inputs(
            "report", "clean", "scale", "sweep", "fit", "track", "rules", "profile"
        ),
    output:
        directory("_steps/report/{key}"),
    threads: RUN.need("report", "threads")
    resources:
        mem_mb=RUN.need("report", "mem_mb"),
        runtime=RUN.need("report", "runtime"),
    params:
        script=RUN.command("report"),
    shell:
        "{params.script} {output} {threads}"
