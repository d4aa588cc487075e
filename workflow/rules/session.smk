checkpoint fetch:
    """Reads databases and buckets, and downloads or simulates the data that studies lack."""
    output:
        outcome=f"{SESSION.scratch}/fetched.json",
    log:
        "_steps/logs/fetch.log",
    localrule: True
    run:
        SESSION.fetch(output.outcome)


rule hooks:
    """A published version is no rule's output. This job makes sure that the hooks below run."""
    output:
        touch(f"{SESSION.scratch}/hooks"),
    localrule: True


onstart:
    SESSION.start()


onsuccess:
    SESSION.finish(succeeded=True)


onerror:
    SESSION.finish(succeeded=False)
