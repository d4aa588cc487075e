"""Whole runs on remote sources, with a watch on their passwords."""

import gzip
import os
import random
import socket
import zipfile
from contextlib import suppress
from subprocess import PIPE
from urllib.parse import quote

import psutil
import pytest
import yaml
from support import BIN, QUICK, Project, customers

from segmentry.cli.launcher import workflow_config
from segmentry.runner.settings import resolve


def watched(*arguments, cwd):
    """A command's exit status, its output, and all else that it showed while it ran."""
    seen = set()
    with (cwd / "output").open("w") as output:
        process = psutil.Popen([BIN / "segmentry", *arguments], cwd=cwd, stdout=output, stderr=output)
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            if children := process.children(recursive=True):
                seen |= {" ".join(one.cmdline()) for one in [process, *children]}
            seen |= {file.read_text() for file in cwd.glob("results/.launch*/*")}
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)
    return process.wait(), (cwd / "output").read_text(), "\n".join(seen)


def contents(file):
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def test_no_password_is_shown_or_kept_and_failures_stop_no_other_study(postgres, bucket, tmp_path, monkeypatch):
    right = os.environ["SHOP_PASSWORD"]
    wrong = [f"{random.Random(seed).getrandbits(64):x}" for seed in range(5)]
    postgres.put("customers", customers())
    monkeypatch.setenv("OTHER_PASSWORD", wrong[0])
    urls = {
        "customers": postgres.url.replace("${SHOP_PASSWORD}", quote(right, safe="")),
        "refused": postgres.url.replace("SHOP_", "OTHER_"),
        "closed": f"postgresql://me:a@/{wrong[1]}@127.0.0.1:1/shop",
        "options": f"postgresql://me@127.0.0.1:1/shop?password={wrong[2]}",
    }
    studies = {name: {"data": {"url": url, "table": "customers"}} for name, url in urls.items()}
    studies["bucket"] = {"data": f"s3://key:{wrong[3]}@shop/nothing"}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"studies": {n: s | QUICK for n, s in studies.items()}}))

    status, output, seen = watched("run", "--config", "c.yaml", cwd=tmp_path)
    assert status == 1 and "customers: 3 segments in 240 rows" in output, output
    page = (tmp_path / "results" / "index.html").read_text()
    for cause in ("password authentication failed", "Connection refused", "The bucket has no file or folder"):
        assert cause in output and cause in page

    # On the command line too. The result is unchanged, so there is no new version.
    again = ["run", urls["customers"], "--table=customers", "--set", f"sweep={QUICK['sweep']}"]
    status, more_output, more_seen = watched(*again, cwd=tmp_path)
    assert (
        status == 0 and len(list(tmp_path.glob("results/customers/drops/*/*/manifest.json"))) == 2
    )  # and `latest`

    assert "--snakefile" in more_seen and '"studies"' in more_seen
    files = [file for file in (tmp_path / "results").rglob("*") if file.is_file()]
    shown = [*map(contents, files), *(text.encode() for text in (output, more_output, seen, more_seen))]
    assert "Traceback" not in output
    assert not [
        secret
        for secret in [right[-4:], quote(right[-4:]), *wrong]
        for text in shown
        if secret.encode() in text
    ]


def test_a_url_needs_no_config():
    config = workflow_config("s3://key:hunter2@shop/crm/my customers.csv", None, None, None, [])
    assert "hunter2" not in str(config) and config["command"] == "segmentry run URL"
    found = resolve(config, []).studies["my_customers"]
    assert found.data == "s3://key:hunter2@shop/crm/my customers.csv"


def test_a_run_that_is_told_to_stop_does_not_wait_for_its_source(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/shop?connect_timeout=600"
        process = psutil.Popen(
            [BIN / "segmentry", "run", url, "--table", "t"], cwd=tmp_path, stderr=PIPE, text=True
        )
        silent.settimeout(300)
        with silent.accept()[0]:
            process.terminate()
            assert "ended before its data had arrived" in process.communicate(timeout=300)[1]


def test_a_dry_run_calls_nobody(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        place, project = f"127.0.0.1:{server.getsockname()[1]}", Project(tmp_path)
        project.configure(
            table={"data": {"url": f"postgresql://{place}/shop", "table": "t"}},
            folder={"data": f"s3://shop/crm?endpoint_url=http://{place}"},
        )
        assert "checkpoint fetch" in project.run("-n")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not project.results.exists()
