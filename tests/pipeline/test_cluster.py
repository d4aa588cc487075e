import shutil

import pandas as pd
from support import QUICK, customers

from segmentry import segment


def test_a_cluster_runs_a_job_per_part_and_gives_the_bytes_of_a_run_in_one_process(project):
    frame = customers(600)
    frame = pd.concat([frame, frame[:1]])  # a duplicate, in another part
    for part, rows in enumerate([frame[:250], frame[250:]]):
        project.add(f"shop/2024-01/part-{part}.parquet", rows.reset_index(drop=True))
    project.configure(shop={})
    submit = project.folder.parent / "submit"
    submit.write_text(f'#!/bin/sh\necho "$1 $2 $3 $4" >> "{submit}.log"\nsh "$5"\n')
    submit.chmod(0o755)
    arguments = "{rule} {threads} {resources.mem_mb} {resources.runtime}"
    project.run(
        "--executor",
        "cluster-generic",
        "--cluster-generic-submit-cmd",
        f"{submit} {arguments}",
        "--jobs",
        "2",
        "--seconds-between-status-checks",
        "1",
    )
    jobs = [line.split() for line in submit.with_suffix(".log").read_text().splitlines()]
    assert [rule for rule, *_ in jobs].count("ingest") == [rule for rule, *_ in jobs].count("assign") == 2
    assert all(int(amount) > 0 for _, *amounts in jobs for amount in amounts)

    remote = shutil.move(project.results, project.folder / "remote") / "shop/latest"
    project.run()
    local = project.results / "shop/latest"
    assert local.resolve().name == remote.resolve().name
    for file in (file for file in remote.iterdir() if file.name != "manifest.json"):
        assert file.read_bytes() == (local / file.name).read_bytes(), file.name
    whole = segment(frame, QUICK).assignments
    pd.testing.assert_frame_equal(pd.read_parquet(local / "assignments.parquet"), whole.reset_index(drop=True))
