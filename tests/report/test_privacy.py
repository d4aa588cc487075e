"""Plants values that single somebody out, and searches every file that is made to be passed around."""

import base64
import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from in_process import run_notebook, write_files
from support import customers

NOT_SHARED = {"assignments.csv", "assignments.parquet", "model.json", "model.sql", "config.yaml"}


def shared_text(folder):
    """By file, all that a reader could find in it. Of a figure, that is its text and not its outlines."""
    texts = {}
    for path in folder.iterdir():
        if path.suffix == ".xlsx":
            sheets = pd.read_excel(path, sheet_name=None, engine="openpyxl")
            del sheets["Assignments"]
            texts[path.name] = "\n".join(sheet.to_csv() for sheet in sheets.values())
        elif path.name not in NOT_SHARED:
            text = path.read_text(encoding="utf-8")
            if path.suffix == ".ipynb":
                outputs = [
                    output["data"] for cell in json.loads(text)["cells"] for output in cell.get("outputs", ())
                ]
                text = "\n".join("".join(value) for data in outputs for value in data.values())
            if path.suffix in (".html", ".ipynb"):
                figures = re.findall(r"data:image/svg\+xml;base64,([\w+/=]+)", text)
                text += "".join(base64.b64decode(figure).decode() for figure in figures)
                spoken = re.findall(r'(?:alt|aria-label|title)="([^"]*)"', text)
                text = html.unescape(
                    " ".join([re.sub(r"<style.*?</style>|<[^>]*>", " ", text, flags=re.S), *spoken])
                )
            texts[path.name] = text
    assert {"report.html", "report.ipynb", "report.json", "summary.json", "centres.csv"} <= set(texts)
    return texts


def numbers_in(name, text):
    text = text if name.endswith((".csv", ".json", ".xlsx")) else re.sub(r"(?<=\d),(?=\d{3})", "", text)
    return np.array(re.findall(r"\d+\.?\d*(?:e[+-]?\d+)?", text), float)


def planted_table(seed):
    """The table, the words and the numbers that must not show."""
    random = np.random.default_rng(seed)
    rows = int(random.integers(90, 260))
    frame = customers(rows, seed).drop(columns="joined")

    def some(most=4):
        return random.choice(rows, random.integers(1, most + 1), replace=False)

    def words(prefix, count):
        return [prefix + "".join(random.choice(list("bcdfghklmnpqrstvwxz"), 5)) for _ in range(count)]

    surnames, lone = words("Sur", 8), words("Lone", 3)
    frame["customer_id"] = [f"CU{70_000 + row}" for row in range(rows)]
    frame["contactlastname"] = random.choice(surnames, rows)
    frame["addressline1"] = [f"{number} Quagga Street" for number in random.integers(1, 30, rows)]
    frame["referred by"] = random.choice(frame["customer_id"][:6], rows)
    frame["ssn"] = random.integers(900_000_000, 999_999_999, rows)
    frame["religion"] = random.choice(["Faith A", "None stated"], rows)
    frame.loc[some(), "religion"] = lone[0]
    frame.loc[some(), "city"] = lone[1]
    frame["plan"] = random.choice(["Standard", "Premium"], rows)
    frame.loc[some(2), "plan"] = "Standrad"
    # Seven digits, which no other figure matches by chance: an extreme, a lone value, and one among zeros.
    extreme, lowest, single, among_zeros = random.uniform(2e6, 9e6, 4).round(2)
    frame.loc[some(1), "spend"], frame.loc[some(1), "balance"] = extreme, -lowest
    frame["bonus"] = np.where(np.arange(rows) % 3, random.normal(50, 9, rows), np.nan)
    frame["refund"] = np.where(np.arange(rows) % 3, random.gamma(2, 9, rows), 0)
    frame.loc[0, "bonus"], frame.loc[3, "refund"] = single, among_zeros
    secret_words = [*surnames, *lone, "Quagga", "CU70", "Standrad"]
    return frame, secret_words, [extreme, lowest, single, among_zeros, *frame["ssn"]]


FEATURES = ["spend", "visits", "balance", "city", "plan", "bonus", "refund"]
UNCLEANED = {"clean": {"outliers": {"method": "none"}}, "scale": {"transform": "none"}}
SETTINGS = [
    {},
    {"fit": {"k": 6}, **UNCLEANED},  # the extreme rows become segments of their own
    {"columns": {"features": [*FEATURES, "contactlastname", "ssn", "religion"]}},
    {"columns": {"features": ["spend", "balance"]}, "clean": {"outliers": {"action": "drop"}}},
    {"fit": {"method": "dbscan"}, "columns": {"features": ["spend", "visits", "balance"]}},
    {"fit": {"method": "average"}, "profile": {"longitude": "visits", "latitude": "bonus"}, **UNCLEANED},
]


def leaks(folder, words, numbers):
    found = set()
    for name, text in shared_text(folder).items():
        found |= {(name, word) for word in words if word.casefold() in text.casefold()}
        written = numbers_in(name, text)
        found |= {(name, value) for value in numbers if (np.abs(written - value) <= 1).any()}
    return found


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_nothing_planted_is_in_a_shared_file(seed, tmp_path):
    frame, words, numbers = planted_table(seed)
    write_files(frame, {"sweep": {"k_max": 6}, **SETTINGS[seed % len(SETTINGS)]}, tmp_path)
    run_notebook(tmp_path)
    assert leaks(tmp_path, words, numbers) == set()
    # Nor a rounded copy: no quantile, axis end or dot comes near the extreme rows.
    data = json.loads((tmp_path / "report.json").read_bytes())
    ends = [column["number"]["ends"] for column in data["profile"]["columns"] if column["number"]]
    drawn = json.dumps([ends, data["features"], data["scatters"]])
    assert numbers_in(".json", drawn).max() < 1e5


def test_the_search_finds_them_when_the_gate_is_open(tmp_path):
    frame, words, numbers = planted_table(0)
    write_files(frame, {"report": {"min_rows": 1}, "sweep": {"k_max": 4}}, tmp_path)
    run_notebook(tmp_path)
    found = leaks(tmp_path, words, numbers)
    for name in ("report.html", "report.ipynb", "report.json"):
        assert {(name, words[8]), (name, numbers[0])} <= found
    assert not any(secret in [*words[:8], "Quagga", "CU70"] for _, secret in found)


def test_a_withheld_segment_adds_nothing_to_any_figure_of_all_rows(tmp_path):
    """Two tables that differ only in what the rows of a small segment hold give the same figures."""
    shown = []
    for note in (5.0, 5000.0):
        frame = (
            customers(120).drop(columns=["joined", "city"]).assign(score=np.arange(120.0) % 17, tier="Basic")
        )
        frame.loc[:1, ["visits", "score", "tier"]] = [9000, note, "Basic" if note < 10 else "Gold"]
        frame.loc[60:, "tier"] = "Gold"
        settings = {"columns": {"describe": ["score", "tier"]}, "fit": {"k": 4}, "sweep": {"k_max": 4}}
        write_files(frame, settings | UNCLEANED, tmp_path)
        data = json.loads((tmp_path / "report.json").read_bytes())
        columns = {column["name"]: column for column in data["profile"]["columns"]}
        tier = columns["tier"]["category"]
        shown.append((columns["score"], dict(zip(tier["levels"], tier["overall"], strict=True))))
        assert data["profile"]["segments"][-1]["withheld"]
    assert shown[0] == shown[1]


@pytest.mark.parametrize("rows", [4, 7, 12, 30])
def test_a_tiny_table_gets_assignments_and_a_page(rows, tmp_path):
    frame = customers(rows)
    segments = write_files(frame, {}, tmp_path)
    run_notebook(tmp_path)
    assert len(segments) == rows and segments.min() > 0
    warnings = " ".join(json.loads((tmp_path / "summary.json").read_bytes())["warnings"])
    assert ("report.min_rows" in warnings) == (np.bincount(segments)[1:].min() < 5)
    page = shared_text(tmp_path)["report.html"]
    assert not re.search(r"\b(nan|None|inf)\b", page)
    assert not any(f"{value:,.2f}" in page for value in frame["spend"] if value % 1)


def test_a_repair_of_few_rows_has_no_shares(tmp_path):
    frame = customers(200)
    frame.loc[:9, "visits"] = np.nan
    write_files(
        pd.concat([frame, frame[50:51]]), {"clean": {"blanks": "drop"}, "sweep": {"k_max": 4}}, tmp_path
    )
    lines = {line["repair"]: line for line in json.loads((tmp_path / "report.json").read_bytes())["repair_log"]}
    assert (lines["Duplicates"]["rows"], lines["Duplicates"]["shares"]) == (1, {})
    total = frame["spend"].sum() + frame["spend"][50]
    assert lines["Blanks"]["shares"]["spend"] == round(frame["spend"][:10].sum() / total, 2)
    assert "spend" not in lines["All rows left out"]["shares"]  # less the blanks, it would be one row's


def test_the_value_that_outliers_are_moved_to_is_rounded(tmp_path):
    frame = customers(900)
    frame["income"] = np.linspace(20_000, 113_734, 900).round()
    frame.loc[:5, "income"] = 400_000 + 1_000 * np.arange(6)
    write_files(frame, {"sweep": {"k_max": 3}}, tmp_path)
    after = json.loads((tmp_path / "report.json").read_bytes())["features"]["income"]["after"]
    assert after["box"][-1] == 114_000


def test_the_only_described_segment_is_not_compared_with_itself(tmp_path):
    frame = pd.DataFrame({"spend": np.repeat([2500, 900, 200], [6, 4, 3]) + np.arange(13) * 1.5})
    write_files(frame.assign(visits=frame["spend"] % 700 / 7), {"fit": {"k": 3}}, tmp_path)
    run_notebook(tmp_path)
    page = shared_text(tmp_path)["report.html"]
    assert "The largest segment" in page and "over all 6 rows" in page
    assert not re.search("Near the average|close to the average|account for 0%|segments differ most", page)
