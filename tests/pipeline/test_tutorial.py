import re
import shlex

import pandas as pd
from support import BIN, ROOT, run

from segmentry.ingest.simulate import simulate


def blocks(language):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL))


def test_the_tutorial_prints_what_it_shows_and_lists_who_slipped(tmp_path):
    # What `make run` leaves.
    simulate("orders", tmp_path / "data/orders")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").write_text(f"PATH={shlex.quote(str(BIN))}:$PATH")

    printed = [line.rstrip() for line in run("bash", "-ec", blocks("sh"), cwd=tmp_path).splitlines()]
    assert [line for line in blocks("text").splitlines() if line not in printed] == []

    folder = tmp_path / "data/tutorial"
    lines = pd.read_csv(tmp_path / "data/orders/orders.csv").eval("amount = quantity * unit_price")
    buyers = lines.groupby("customer_id")["amount"].sum()
    crm = pd.read_excel(folder / "crm.xlsx", index_col="customer_id", engine="openpyxl").sort_index()
    pd.testing.assert_series_equal(crm["spend"], buyers, check_names=False)
    november = pd.read_csv(folder / "results/shop/drops/2024-11/latest/assignments.csv")
    best = crm.loc[november.loc[november["name"] == "Best customers", "customer_id"]]
    assert set(pd.read_csv(folder / "slipping.csv")["customer_id"]) == set(best.query("segment != 4").index)
