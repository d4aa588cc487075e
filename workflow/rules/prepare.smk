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
        script=JOBS.script("fetch"),
        wanted=FETCH_ORDER,
    shell:
        "{params.script} {params.wanted} {output}"


rule ingest:
    """A job per file. The key covers the file's hash, so its mtime plays no part."""
    output:
        directory("_steps/ingest/{key}"),
    threads: JOBS.need("ingest", "threads", CORES)
    resources:
        mem_mb=JOBS.need("ingest", "mem_mb"),
        runtime=JOBS.need("ingest", "runtime"),
    params:
        script=JOBS.command("ingest"),
    shell:
        "{params.script} {output} {threads}"


rule clean:
    """Column roles, the sample, and the rules for blanks and outliers."""
    input:
        JOBS.inputs("clean", "ingest", "parent"),
    output:
        directory("_steps/clean/{key}"),
    threads: JOBS.need("clean", "threads", CORES)
    resources:
        mem_mb=JOBS.need("clean", "mem_mb"),
        runtime=JOBS.need("clean", "runtime"),
    params:
        script=JOBS.command("clean"),
    shell:
        "{params.script} {output} {threads}"


rule scale:
    """The recipe that turns rows into points."""
    input:
        JOBS.inputs("scale", "clean"),
    output:
        directory("_steps/scale/{key}"),
    threads: JOBS.need("scale", "threads", CORES)
    resources:
        mem_mb=JOBS.need("scale", "mem_mb"),
        runtime=JOBS.need("scale", "runtime"),
    params:
        script=JOBS.command("scale"),
    shell:
        "{params.script} {output} {threads}"
