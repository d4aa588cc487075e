checkpoint fetch:
    """Downloads or simulates the data that studies lack."""
    output:
        FETCHED,
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    params:
        script=RUN.script("fetch"),
        wanted=FETCH_ORDER,
    shell:
        "{params.script} {params.wanted} {output}"


rule ingest:
    """A job per file. The key covers the file's hash, so its mtime plays no part."""
    output:
        directory("_steps/ingest/{key}"),
    threads: RUN.need("ingest", "threads")
    resources:
        mem_mb=RUN.need("ingest", "mem_mb"),
        runtime=RUN.need("ingest", "runtime"),
    params:
        script=RUN.command("ingest"),
    shell:
        "{params.script} {output} {threads}"


rule clean:
    """Column roles, the sample, and the rules for blanks and outliers."""
    input:
        RUN.inputs("clean", "ingest", "parent"),
    output:
        directory("_steps/clean/{key}"),
    threads: RUN.need("clean", "threads")
    resources:
        mem_mb=RUN.need("clean", "mem_mb"),
        runtime=RUN.need("clean", "runtime"),
    params:
        script=RUN.command("clean"),
    shell:
        "{params.script} {output} {threads}"


rule scale:
    """The recipe that turns rows into points."""
    input:
        RUN.inputs("scale", "clean"),
    output:
        directory("_steps/scale/{key}"),
    threads: RUN.need("scale", "threads")
    resources:
        mem_mb=RUN.need("scale", "mem_mb"),
        runtime=RUN.need("scale", "runtime"),
    params:
        script=RUN.command("scale"),
    shell:
        "{params.script} {output} {threads}"
