rule ingest:
    """Reads one file into typed batches. A job per part."""
    input:
        table=JOBS.input("table"),
        previous=JOBS.input("previous"),
        pinned=JOBS.input("pinned"),
    output:
        rows="_steps/ingest/{key}/rows.arrow",
        hashes="_steps/ingest/{key}/hashes.arrow",
        reading="_steps/ingest/{key}/reading.json",
    log:
        "_steps/logs/ingest/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule clean:
    """Column roles, the sample, and the repairs for blanks and outliers."""
    input:
        rows=JOBS.input("rows"),
        hashes=JOBS.input("hashes"),
        reading=JOBS.input("reading"),
        previous=JOBS.input("previous"),
        pinned=JOBS.input("pinned"),
    output:
        sample="_steps/clean/{key}/sample.arrow",
        cleaning="_steps/clean/{key}/cleaning.npz",
    log:
        "_steps/logs/clean/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


checkpoint screen:
    """Whether a new drop looks like a bad export. The drops after it are planned once that is known."""
    input:
        rows=JOBS.input("rows"),
        reading=JOBS.input("reading"),
        sample=JOBS.input("sample"),
        cleaning=JOBS.input("cleaning"),
        baseline=JOBS.input("baseline"),
    output:
        screening="_steps/screen/{key}/screening.json",
    log:
        "_steps/logs/screen/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)
