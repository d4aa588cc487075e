rule scale:
    """The recipe that turns rows into points."""
    input:
        sample=JOBS.input("sample"),
        cleaning=JOBS.input("cleaning"),
    output:
        recipe="_steps/scale/{key}/recipe.json",
        space="_steps/scale/{key}/space.npz",
    log:
        "_steps/logs/scale/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule sweep:
    """One method over every k, or over its grid. A job per method."""
    input:
        prepared=JOBS.input("prepared"),
        space=JOBS.input("space"),
    output:
        sweep="_steps/sweep/{key}/sweep.npz",
    log:
        "_steps/logs/sweep/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule fit:
    """The choice of k, the verdict, and a candidate model."""
    input:
        prepared=JOBS.input("prepared"),
        customers=JOBS.input("customers"),
        rows=JOBS.input("rows"),
        reading=JOBS.input("reading"),
        sample=JOBS.input("sample"),
        cleaning=JOBS.input("cleaning"),
        recipe=JOBS.input("recipe"),
        space=JOBS.input("space"),
        sweep=JOBS.input("sweep"),
        previous=JOBS.input("previous"),
        pinned=JOBS.input("pinned"),
        numbered_like=JOBS.input("numbered_like"),
        seen=JOBS.input("seen"),
    output:
        model="_steps/fit/{key}/model.json",
        fit="_steps/fit/{key}/fit.npz",
    log:
        "_steps/logs/fit/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)


rule track:
    """Keep or refit. Only a drop with a parent or a pin has this step."""
    input:
        prepared=JOBS.input("prepared"),
        customers=JOBS.input("customers"),
        rows=JOBS.input("rows"),
        reading=JOBS.input("reading"),
        sample=JOBS.input("sample"),
        cleaning=JOBS.input("cleaning"),
        sweep=JOBS.input("sweep"),
        model=JOBS.input("model"),
        fit=JOBS.input("fit"),
        previous=JOBS.input("previous"),
        pinned=JOBS.input("pinned"),
        numbered_like=JOBS.input("numbered_like"),
        seen=JOBS.input("seen"),
    output:
        model="_steps/track/{key}/model.json",
        fit="_steps/track/{key}/fit.npz",
        tracking="_steps/track/{key}/tracking.json",
    log:
        "_steps/logs/track/{key}.log",
    threads: JOBS.threads
    resources:
        **JOBS.resources,
    params:
        **JOBS.params,
    run:
        JOBS.run(wildcards, input, output, params, log, threads)
