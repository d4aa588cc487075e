"""A title says what stands under it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_process import write_files
from markupsafe import Markup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from scipy import stats
from support import QUICK

from segmentry import segment
from segmentry.report import figures, tables
from segmentry.report.figures.rulers import tick_words
from segmentry.report.page import notebook_page
from segmentry.report.showing import read_report, show
from segmentry.report.tables.look import judged, look_of, table_html
from segmentry.report.tables.widths import SHEET, column_blocks
from segmentry.track.changes import Shift

ROWS = 300
RANDOM, GROUP = np.random.default_rng(1), np.arange(ROWS) % 3
FRAME = pd.DataFrame(
    {
        "member_id": [f"M{row}" for row in range(ROWS)],
        "charges": 1e6 * RANDOM.permutation(stats.beta(1, 3).ppf(np.linspace(0.001, 0.999, ROWS))),
        "literacy": 90 + 3 * GROUP + RANDOM.normal(0, 0.3, ROWS),
        "rate": RANDOM.uniform(0, 0.5, ROWS),
        "backup": np.where(GROUP, RANDOM.choice(["Daily", "Weekly"], ROWS), "No internet"),
        "support": np.where(GROUP, RANDOM.choice(["Phone", "Chat"], ROWS), "No internet"),
    }
)
SETTINGS = {**QUICK, "fit": {"k": 3}, "report": {"min_rows": 1}}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version")
    write_files(FRAME, SETTINGS, folder, previous=segment(FRAME, SETTINGS).model)
    return read_report(folder)


def test_a_tail_that_is_compressed_is_called_long(report):
    assert 0.7 < stats.skew(FRAME["charges"]) < 1
    chart = figures.histograms(report)
    assert chart.heading.startswith("1 of 3 number features has a long upper tail")
    assert [panel.title for panel in chart.panels if panel.subtitle] == ["charges"]
    assert [name for name, role in report.roles.items() if role.compressed] == ["charges"]


@pytest.mark.parametrize(
    ("curve", "said"),
    [
        ([100, 55, 47, 40, 34, 29, 25, 22, 20, 18], "bends most at k\xa0=\xa02"),
        ([100, 60, 28, 4, 3.5, 3, 2.7, 2.5, 2.3, 2], "bends most at k\xa0=\xa04"),
        ([100, 91, 82, 74, 66, 58, 51, 44, 37, 30], "no clear bend"),
        ([100, 50], "no clear bend"),
    ],
)
def test_the_elbow_is_that_of_the_drawn_curve(report, curve, said):
    sweep = report.sweeps[0]
    evidence = [sweep.evidence[0].replace(k=k, sse=sse, gap=None) for k, sse in enumerate(curve, 1)]
    axes = figures.index_curves(report.replace(sweeps=[sweep.replace(evidence=evidence)])).axes[0]
    assert said in axes.get_title().replace("\n", " ") and axes.lines[0].get_ydata().tolist() == curve


def test_features_of_any_size_keep_their_boxes(report):
    widths = [np.ptp(box.get_path().vertices[:, 0]) for box in figures.magnitudes(report)[0].axes[0].patches]
    assert len(widths) == 3 and min(widths) > 0.1  # inches


def test_ticks_tell_the_ends_of_a_narrow_range_apart():
    assert tick_words([999_984, 1_000_019]) == ["999,984", "1,000,019"]
    assert tick_words([13_000, 166_400_000]) == ["13k", "166M"]


def test_every_level_has_its_line(report):
    shares = tables.level_shares(report)
    for name in ("backup", "support"):
        for level, share in FRAME[name].value_counts(normalize=True).items():
            assert shares.loc[f"{name}={level}", "all"] == pytest.approx(share, abs=1e-3)
    assert "each segment's members" in look_of(shares).note and "rows" not in table_html(shares)


def test_the_heading_of_the_sizes_names_new_and_gone_segments(report):
    before = {number: report.segments[number].size for number in (1, 2)} | {7: 40}
    profile, tracking = (
        report.profile.replace(previous_sizes=before),
        report.tracking.replace(previous_names={7: "Old"}),
    )
    sizes = tables.size_changes(report.replace(profile=profile, tracking=tracking))
    assert look_of(sizes).title.startswith("Segment 3 is new and segment 7 is gone; no other segment grew")


def test_no_gap_is_claimed_between_the_ends_of_one_cloud(tmp_path):
    cloud = pd.DataFrame(np.random.default_rng(0).uniform(size=(600, 1)).repeat(2, 1), columns=["a", "b"])
    write_files(
        cloud + np.random.default_rng(1).normal(0, 0.02, (600, 2)), {**QUICK, "fit": {"k": 4}}, tmp_path
    )
    report = read_report(tmp_path)
    assert (
        report.verdict_reason.startswith("No gaps separate") and not tables.pairs(report)["gap between"].any()
    )


def test_only_an_ordinary_p_is_put_down_to_chance(report):
    p_values = {"charges": 0.002, "literacy": 0.3, "rate": 1e-9}
    shifts = {name: Shift(psi=0.05, p_value=p, significant=p < 1e-4) for name, p in p_values.items()}
    tracking = report.tracking.replace(drift=report.tracking.drift.replace(features=shifts))
    said = tables.drift(report.replace(tracking=tracking))["change"]
    assert said[list(p_values)].tolist() == ["may be real", "within chance", "real but small"]


def test_a_figure_short_of_a_limit_does_not_read_as_reaching_it():
    assert [judged(value, [0.8]).text for value in (0.797, 0.8, 0.899, None)] == ["0.797", "0.80", "0.90", "–"]


@given(st.lists(st.floats(3, 20), max_size=40))
def test_printed_blocks_fit_and_hold_every_column_once(widths):
    blocks = column_blocks(widths, 10)
    assert [place for block in blocks for place in block] == list(range(len(widths)))
    assert all(sum(widths[place] for place in block) + 10 <= SHEET for block in blocks)


def test_a_fold_hides_only_what_was_given_to_it(monkeypatch):
    def cell(words, **fold):
        outputs = []
        monkeypatch.setattr(
            "segmentry.report.showing.publish_display_data",
            lambda data, about: outputs.append(new_output("display_data", data, metadata=about)),
        )
        show(words and Markup(words), **fold)
        return new_code_cell(outputs=outputs)

    cells = [cell("one", fold="<More>"), cell("two", fold="<More>"), new_markdown_cell("mine")]
    cells[1].outputs.append(new_output("stream", name="stdout", text="printed"))
    page = notebook_page(new_notebook(cells=[*cells, cell(None, fold="Empty"), cell("shown")]), "T")
    folded, after = page.split("</details>")
    assert folded.split("&lt;More&gt;</summary>")[1].split() == ["one", "two"]
    assert all(words in after for words in ("printed", "mine", "shown")) and "Empty" not in page
