rule ingest:
    """Reads one file into typed batches. A job per part."""
    input:
        table=JOBS.input("table"),
        previous=JOBS.input("previous"),
        pinned=JOBS.input("pinned"),
    output:
        rows="_steps/ingest/{key}/rows.arrow",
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


checkpoint recognise:
    """Whether a new folder's files are one ledger, or each a drop."""
    input:
        files=JOBS.input("files"),
    output:
        folder="_steps/recognise/{key}/folder.json",
    log:
        "_steps/logs/recognise/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


checkpoint periods:
    """A ledger's weeks, months or quarters, and its lines reduced once for all of them."""
    input:
        rows=JOBS.input("rows"),
        reading=JOBS.input("reading"),
        reduced=JOBS.input("reduced"),
        joined=JOBS.input("joined"),
        previous=JOBS.input("previous"),
    output:
        lines="_steps/periods/{key}/lines.reduced.arrow",
        periods="_steps/periods/{key}/periods.json",
    log:
        "_steps/logs/periods/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule prepare:
    """Joins, order lines to customers, derived columns and filters. Other tables are only checked."""
    input:
        rows=JOBS.input("rows"),
        reading=JOBS.input("reading"),
        reduced=JOBS.input("reduced"),
        joined=JOBS.input("joined"),
        previous=JOBS.input("previous"),
    output:
        customers="_steps/prepare/{key}/customers.arrow",
        earlier="_steps/prepare/{key}/earlier.arrow",
        prepared="_steps/prepare/{key}/prepared.json",
    log:
        "_steps/logs/prepare/{key}.log",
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
        prepared=JOBS.input("prepared"),
        customers=JOBS.input("customers"),
        rows=JOBS.input("rows"),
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
        prepared=JOBS.input("prepared"),
        customers=JOBS.input("customers"),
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
