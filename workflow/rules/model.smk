rule sweep:
    """A job per method."""
    input:
        JOBS.inputs("sweep", "scale"),
    output:
        directory("_steps/sweep/{key}"),
    threads: JOBS.need("sweep", "threads", CORES)
    resources:
        mem_mb=JOBS.need("sweep", "mem_mb"),
        runtime=JOBS.need("sweep", "runtime"),
    params:
        script=JOBS.command("sweep"),
    shell:
        "{params.script} {output} {threads}"


rule fit:
    """The choice of k, the verdict, and a candidate model."""
    input:
        JOBS.inputs("fit", "clean", "scale", "sweep", "parent"),
    output:
        directory("_steps/fit/{key}"),
    threads: JOBS.need("fit", "threads", CORES)
    resources:
        mem_mb=JOBS.need("fit", "mem_mb"),
        runtime=JOBS.need("fit", "runtime"),
    params:
        script=JOBS.command("fit"),
    shell:
        "{params.script} {output} {threads}"


rule track:
    """Keep or refit. Only a drop with a parent or a pin has this step."""
    input:
        JOBS.inputs("track", "clean", "sweep", "fit", "parent"),
    output:
        directory("_steps/track/{key}"),
    threads: JOBS.need("track", "threads", CORES)
    resources:
        mem_mb=JOBS.need("track", "mem_mb"),
        runtime=JOBS.need("track", "runtime"),
    params:
        script=JOBS.command("track"),
    shell:
        "{params.script} {output} {threads}"
