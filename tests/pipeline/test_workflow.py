"""The workflow as a Snakemake user meets it."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time

import nbformat
import psutil
import pytest
from support import BIN, ROOT, Project, customers, run, segmentry, survivors

from segmentry.common.disk import lock
from segmentry.common.errors import SegmentryError
from segmentry.report.kernel import KERNEL
from segmentry.steps.chain import CHAIN


def files_in(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*") if path.name != "iocache"}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """Four studies in one run: two that fail, one with a notebook of its own, and one with a held drop."""
    project = Project(tmp_path_factory.mktemp("ran"))
    notebook = nbformat.read(ROOT / "notebooks/report.ipynb", 4)
    added = "import matplotlib.pyplot as plt, pandas as pd\nplt.plot([1, 2])\npd.DataFrame({'mine': ['<b>x']})"
    notebook.cells.append(nbformat.v4.new_code_cell(added))
    nbformat.write(notebook, project.folder / "mine.ipynb")
    project.add("own/x{y}.csv", customers())
    project.add("tiny/a.csv", customers(2))
    project.add("typo/a.csv", customers())
    for month, rows in [(1, 240), (2, 100), (3, 240)]:
        project.add(f"shop/2025-0{month}.csv", customers(rows, seed=month))
    project.configure(
        tiny={}, own={"report": {"notebook": "mine.ipynb"}}, typo={"columns": {"id": "idd"}}, shop={}
    )
    (project.folder / "profile").mkdir()
    (project.folder / "profile/config.yaml").write_text("cores: 1\nset-resources: {scale: {mem_mb: 123}}")
    return project, project.run("--profile", project.folder / "profile", fails=True, MPLBACKEND="Agg")


def test_each_study_has_its_own_last_word_in_the_terminal_and_on_the_front_page(ran, open_page):
    project, output = ran
    page = open_page(project.results / "index.html").inner_text("main")
    for cause in ("Too few rows", "there is no column 'idd'", "It has 100 rows, 58% fewer"):
        assert cause in "\n".join(output.splitlines()[-3:])
        assert cause in page
    assert "Error in rule" not in output
    assert "The current report is of drop 2025-03" in page
    assert project.read("shop/latest", "manifest.json")["parent"]["drop"] == "2025-01"


def test_a_report_links_back_to_the_front_page_from_wherever_it_is_opened(ran, open_page):
    for folder in (ran[0].results / "shop/latest", (ran[0].results / "shop/latest").resolve()):
        page = open_page(folder / "report.html")
        page.click("text=All results")
        page.wait_for_url(f"{(ran[0].results / 'index.html').as_uri()}#shop")


def test_the_users_profile_is_obeyed(ran):
    assert "Provided cores: 1" in ran[1]
    assert "mem_mb=123" in ran[1]


def test_an_added_cell_reaches_the_page(ran):
    usual, own = ((ran[0].results / name / "latest/report.html").read_text() for name in ("shop", "own"))
    assert "&lt;b&gt;x" in own
    assert own[own.index("Methods and provenance</h2>") :].count("<img") == 1
    assert "&lt;b&gt;x" not in usual


def test_a_job_runs_by_hand_from_its_log_with_nothing_but_its_inputs(ran, tmp_path):
    results = ran[0].results
    log = results / f"{ran[0].read('own/latest', 'manifest.json')['steps']['fit'][0]}.log".replace(
        "/", "/logs/", 1
    )
    arguments = log.with_suffix(".args").read_text().splitlines()
    named = dict(argument.split("=", 1) for argument in arguments[1:])
    inputs = [
        value for option, _, value in (a[2:].partition("=") for a in arguments) if option in CHAIN["fit"].takes
    ]
    for path in [*inputs, log.with_suffix(".args").relative_to(results)]:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(results / path, tmp_path / path)
    run(*shlex.split(log.read_text().splitlines()[0]), cwd=tmp_path)
    assert (tmp_path / named["--new_model"]).read_bytes() == (results / named["--new_model"]).read_bytes()


def test_looking_writes_nothing_and_works_beside_a_live_run(ran, tmp_path):
    project = Project(shutil.copytree(ran[0].folder, tmp_path / "copy", symlinks=True))
    project.configure(shop={"fit": {"k": 4}})
    with lock(project.results):
        before = files_in(project.folder)
        planned, graph, rules, _ = (
            project.run(*how) for how in (["-n"], ["--dag"], ["--list-rules"], ["--lint"])
        )
        assert files_in(project.folder) == before
    assert re.search(r"rule fit:\n +input: .*sample\.arrow.*\n +output: .*model\.json.*\n +log: ", planned)
    assert "digraph" in graph
    assert set(CHAIN) < set(re.findall(r"^\w+", rules, re.MULTILINE))
    shutil.rmtree(project.results)
    project.run("-n")
    assert not project.results.exists()


def test_the_rules_name_what_the_chain_states():
    text = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    for name, step in CHAIN.items():
        inputs, outputs = re.search(
            rf"(?s)(?:rule|checkpoint) {name}:.*?input:(.*?)output:(.*?)log:", text
        ).groups()
        assert set(re.findall(r'(\w+)=JOBS.input\("\1"\)', inputs)) == set(step.takes)
        assert set(re.findall(r"(\w+)=", outputs)) == set(step.outputs)


def test_a_published_notebook_runs_again_after_prune(ran, tmp_path):
    results = shutil.copytree(ran[0].results, tmp_path / "results", symlinks=True)
    segmentry("prune", results)
    version = results / "shop/latest"
    again = KERNEL.execute(version / "report.ipynb", {"version": str(version)}, tmp_path)
    stored = nbformat.read(version / "report.ipynb", 4)
    shown, stored = (
        [out.data for cell in book.cells for out in cell.get("outputs", ())] for book in (again, stored)
    )
    assert len(shown) > 20
    assert shown == stored


def test_sigterm_ends_the_run_and_its_processes(tmp_path):
    # So large that its jobs get processes of their own.
    customers(560_000).to_csv(tmp_path / "large.csv", index=False)
    with subprocess.Popen(
        [BIN / "segmentry", "run", "large.csv"], cwd=tmp_path, stderr=subprocess.PIPE
    ) as process:
        family = []
        while process.poll() is None and not any(tmp_path.glob("results/_steps/ingest/*/*rows*")):
            time.sleep(0.05)
            family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGTERM)
        assert b"was interrupted" in process.stderr.read()
    assert process.returncode == 1
    assert survivors(family) == []
    assert not (tmp_path / "results/large/latest").exists()


def test_ctrl_c_ends_a_notebook_that_hangs_and_tells_what_was_published(project):
    started = project.folder / "started"
    hangs = (
        "import json, subprocess\nif json.load(open('summary.json'))['drop'] == '2025-02':\n"
        f"    subprocess.run(['sh', '-c', 'touch \"$0\"; sleep 600', {str(started)!r}])"
    )
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(hangs)]), project.folder / "mine.ipynb"
    )
    for month in (1, 2):
        project.add(f"shop/2025-0{month}.csv", customers(seed=month))
    project.configure(shop={"report": {"notebook": "mine.ipynb"}})
    with subprocess.Popen(
        [BIN / "segmentry", "run"],
        cwd=project.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        while process.poll() is None and not started.exists():
            time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        said, errors = process.communicate(timeout=300)
    assert "drops/2025-01/" in said
    assert errors == "Error: shop/2025-02: The run was interrupted. Run again to go on.\n"
    assert (process.returncode, survivors(family)) == (1, [])


def test_a_notebook_needs_no_parameters_cell_and_may_kill_its_kernel(tmp_path):
    def execute(code):
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), tmp_path / "a.ipynb")
        return KERNEL.execute(tmp_path / "a.ipynb", {"version": "here"}, tmp_path, trusted=True)

    execute("import os; os.mkdir('gone'); os.chdir('gone'); os.rmdir('../gone')")  # as a temporary folder goes
    assert execute("print(version)").cells[-1].outputs[0].text == "here\n"
    with pytest.raises(SegmentryError, match="kernel died"):
        execute("import os; os._exit(1)")
