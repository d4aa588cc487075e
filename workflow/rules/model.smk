rule sweep:
    """A job per method."""
    input:
        RUN.inputs("sweep", "scale"),
    output:
        directory("_steps/sweep/{key}"),
    threads: RUN.need("sweep", "threads")
    resources:
        mem_mb=RUN.need("sweep", "mem_mb"),
        runtime=RUN.need("sweep", "runtime"),
    params:
        script=RUN.command("sweep"),
    shell:
        "{params.script} {output} {threads}"


rule fit:
    """The choice of k, the verdict, and a candidate model."""
    input:
        RUN.inputs("fit", "clean", "scale", "sweep", "parent"),
    output:
        directory("_steps/fit/{key}"),
    threads: RUN.need("fit", "threads")
    resources:
        mem_mb=RUN.need("fit", "mem_mb"),
        runtime=RUN.need("fit", "runtime"),
    params:
        script=RUN.command("fit"),
    shell:
        "{params.script} {output} {threads}"


rule track:
    """Keep or refit. Only a drop with a parent or a pin has this step."""
    input:
        RUN.inputs("track", "clean", "sweep", "fit", "parent"),
    output:
        directory("_steps/track/{key}"),
    threads: RUN.need("track", "threads")
    resources:
        mem_mb=RUN.need("track", "mem_mb"),
        runtime=RUN.need("track", "runtime"),
    params:
        script=RUN.command("track"),
    shell:
        "{params.script} {output} {threads}"
