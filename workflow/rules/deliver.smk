rule assign:
    """A segment for every row. A job per part."""
    input:
        prepared=JOBS.input("prepared"),
        customers=JOBS.input("customers"),
        rows=JOBS.input("rows"),
        reading=JOBS.input("reading"),
        cleaning=JOBS.input("cleaning"),
        model=JOBS.input("model"),
        tracking=JOBS.input("tracking"),
        previous=JOBS.input("previous"),
        pinned=JOBS.input("pinned"),
    output:
        placed="_steps/assign/{key}/placed.arrow",
        totals="_steps/assign/{key}/totals.npz",
    log:
        "_steps/logs/assign/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule rules_of_thumb:
    """A short rule of thumb for each segment."""
    input:
        sample=JOBS.input("sample"),
        cleaning=JOBS.input("cleaning"),
        model=JOBS.input("model"),
    output:
        rulebook="_steps/rules_of_thumb/{key}/rulebook.json",
    log:
        "_steps/logs/rules_of_thumb/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule profile:
    """The segments' portraits and names, and who moved."""
    input:
        prepared=JOBS.input("prepared"),
        earlier=JOBS.input("earlier"),
        sample=JOBS.input("sample"),
        cleaning=JOBS.input("cleaning"),
        model=JOBS.input("model"),
        fit=JOBS.input("fit"),
        tracking=JOBS.input("tracking"),
        totals=JOBS.input("totals"),
        placed=JOBS.input("placed"),
        previous_version=JOBS.input("previous_version"),
    output:
        profile="_steps/profile/{key}/profile.json",
        model="_steps/profile/{key}/model.json",
    log:
        "_steps/logs/profile/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule export:
    """The version's folder: its tables and model, and the data for its report."""
    input:
        prepared=JOBS.input("prepared"),
        customers=JOBS.input("customers"),
        joined=JOBS.input("joined"),
        sample=JOBS.input("sample"),
        cleaning=JOBS.input("cleaning"),
        recipe=JOBS.input("recipe"),
        sweep=JOBS.input("sweep"),
        model=JOBS.input("model"),
        fit=JOBS.input("fit"),
        tracking=JOBS.input("tracking"),
        placed=JOBS.input("placed"),
        rulebook=JOBS.input("rulebook"),
        profile=JOBS.input("profile"),
        paper=JOBS.input("paper"),
    output:
        version=directory("_steps/export/{key}/version"),
    log:
        "_steps/logs/export/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule report:
    """The notebook, run by papermill on that folder, and its page."""
    input:
        version=JOBS.input("version"),
        notebook=JOBS.input("notebook"),
    output:
        executed="_steps/report/{key}/report.ipynb",
        page="_steps/report/{key}/report.html",
    log:
        "_steps/logs/report/{key}.log",
    priority: 1
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule workbook:
    """The summary and the assignments as a workbook, made while the notebook runs."""
    input:
        version=JOBS.input("version"),
    output:
        book="_steps/workbook/{key}/segments.xlsx",
    log:
        "_steps/logs/workbook/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule slides:
    """The first screen of the report, as slides."""
    input:
        version=JOBS.input("version"),
    output:
        deck="_steps/slides/{key}/slides.pptx",
    log:
        "_steps/logs/slides/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)
