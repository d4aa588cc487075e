"""The notebook's functions, and what of a notebook reaches the page."""

import base64
import json
import re
from html.parser import HTMLParser

import nbformat
import numpy as np
import pandas as pd
import pytest
from in_process import run_notebook, write_files
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from support import QUICK, ROOT, customers

from segmentry import SegmentryError, segment
from segmentry.report import figures, tables
from segmentry.report.page import notebook_page
from segmentry.report.showing import read_report
from segmentry.report.tables.look import look_of, table_html

FRAME = customers(300)
HOSTILE = '<script>alert(1)</script><img src="http://example.invalid/x" onerror="alert(1)"></td></style>'


@pytest.fixture(scope="module")
def version(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version")
    return folder, write_files(FRAME, {"sweep": {"k_max": 5}}, folder)


def page_of(*outputs):
    return notebook_page(new_notebook(cells=[new_code_cell("secret_code()", outputs=list(outputs))]), "T")


def shown(kind, content):
    return new_output("display_data", {kind: content, "text/plain": "<object>"})


def assert_inert(page):
    class Checker(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "iframe")
            for name, value in attributes:
                assert not name.startswith("on") and (name != "src" or value.startswith("data:"))

    Checker().feed(page)
    assert not re.search(r"url\(|@import", page)


def test_tables_are_frames_of_plain_values(version, tmp_path):
    folder, segments = version
    means = tables.means(read_report(folder))
    expected = FRAME.groupby(segments)[["spend", "visits"]].mean().T
    np.testing.assert_allclose(means.loc[["spend", "visits"], [1, 2, 3]], expected)
    assert means.loc["spend", "all"] == pytest.approx(FRAME["spend"].mean())
    means.rename(columns=str).to_parquet(tmp_path / "means.parquet")


def test_an_altered_table_shows_what_it_now_holds(version):
    means = tables.means(read_report(version[0])).loc[["spend"]]
    means.loc["spend", 1], means["note"] = 123456.0, "<b>"
    written = table_html(means)
    assert ">123,456<" in written and "&lt;b&gt;" in written and '<th scope="row">visits' not in written


def test_a_title_stays_with_a_part_of_its_table_but_not_with_other_figures(version):
    means = tables.means(read_report(version[0]))
    assert "differ most" in look_of(means.head(1)).title
    assert not any(look_of(other).title or look_of(other).note for other in (means.describe(), means / 7))


def test_every_heading_has_its_own_place_in_the_contents():
    cells = [new_markdown_cell("## By `plan`\n## Notes\n## Notes")]
    cells.append(new_code_cell(outputs=[shown("text/html", "<!--contents-->")]))
    cells[1].outputs[0].metadata["segmentry"] = {"half": False}
    page = notebook_page(new_notebook(cells=cells), "T")
    anchors = re.findall('<h2 id="(.*?)"', page)
    assert len(set(anchors)) == 3 and re.findall('href="#(.*?)"', page) == anchors


def test_boxes_are_drawn_at_the_stored_quantiles_in_their_segments_colours(version):
    report = read_report(version[0])
    chart = figures.segment_boxes(report)
    boxes = sorted(chart.axes[0].patches, key=lambda box: box.get_path().vertices[:, 1].min())
    first = [box for box in boxes if box.get_path().vertices[:, 0].max() < 2.4][:3]
    quartiles = np.array(report.profile.features[0].number.quantiles)[:, [1, 3]].ravel()
    drawn = np.ravel([np.sort(box.get_path().vertices[:, 0])[[0, -1]] for box in first])
    assert isinstance(chart, Figure)
    assert np.argsort(drawn).tolist() == np.argsort(quartiles).tolist()
    assert len({box.get_facecolor() for box in first}) == 3


@pytest.mark.parametrize("side", ["left", "center"])
def test_a_new_title_lies_in_the_band_that_the_page_cuts_off(version, side, monkeypatch):
    chart, published = figures.segment_scatter(read_report(version[0])), []
    monkeypatch.setattr("segmentry.report.chart.publish_display_data", lambda _, about: published.append(about))
    chart.axes[0].set_title("My plot", loc=side)
    chart._ipython_display_()
    [panel] = published[0]["segmentry"]["panels"]
    lowest = chart.axes[0].title.get_window_extent(dpi=chart.dpi).y0 / chart.bbox.height
    assert panel["title"] == "My plot" and 1 - lowest <= panel["box"][1]


def test_long_tailed_boxes_do_not_collapse(tmp_path):
    frame = FRAME.assign(spend=FRAME["spend"] ** 2)
    write_files(
        frame, {"columns": {"features": ["spend", "city"]}, "fit": {"k": 3}, "sweep": {"k_max": 3}}, tmp_path
    )
    boxes = figures.segment_boxes(read_report(tmp_path)).axes[0].patches
    assert min(np.ptp(box.get_path().vertices[:, 0]) for box in boxes) > 0.05  # inches


def test_similar_long_headers_keep_the_words_that_differ(tmp_path):
    kinds = {"spend": "loan", "visits": "deposit", "balance": "card"}
    headers = {name: f"Total outstanding {kind} balance at month end (IDR)" for name, kind in kinds.items()}
    write_files(FRAME[list(kinds)].rename(columns=headers), {"sweep": {"k_max": 4}}, tmp_path)
    report = read_report(tmp_path)
    assert all(re.search("loan|deposit|card", found.name) for found in report.profile.segments)
    ticks = [
        text.get_text() for text in figures.magnitudes(report)[0].axes[0].texts if "balance" in text.get_text()
    ]
    assert sorted(re.search("loan|deposit|card", tick)[0] for tick in ticks) == sorted(kinds.values())


def test_an_ordered_scale_is_spelled_out(tmp_path):
    answers = np.array(["Never", "Monthly", "Weekly"])[np.arange(300) % 3]
    order = {"often": ["Never", "Monthly", "Weekly"]}
    write_files(FRAME.assign(often=answers), {"columns": {"order": order}, "sweep": {"k_max": 3}}, tmp_path)
    assert "1 Never, 2 Monthly, 3 Weekly" in tables.roles(read_report(tmp_path)).loc["often", "why"]


def test_text_from_the_data_stays_text_and_the_page_is_the_same_each_time(tmp_path):
    frame = FRAME.rename(columns={"spend": f"$a$ {HOSTILE}\x07"}).replace({"city": {"Oslo": HOSTILE}})
    write_files(frame, {"sweep": {"k_max": 4}}, tmp_path)
    pages = [notebook_page(run_notebook(tmp_path), HOSTILE) for _ in range(2)]
    assert pages[0] == pages[1] and "&lt;script&gt;alert(1)" in pages[0]
    assert_inert(pages[0])
    json.loads((tmp_path / "report.json").read_bytes(), parse_constant=pytest.fail)


def test_a_kept_model_is_reported_with_an_empty_and_a_small_segment(tmp_path):
    settings, kind = {"track": {"refit": "never"}, **QUICK}, np.arange(300) % 3
    later = FRAME[(kind == 0) | (np.arange(300) < 6) & (kind == 1)]
    write_files(later, settings, tmp_path, previous=segment(FRAME, settings).model)
    page = notebook_page(run_notebook(tmp_path), "T")
    for part in (
        "What changed",
        "no customers in this drop",
        "fewer than 5 customers, so nothing about them is shown",
    ):
        assert part in page
    assert not re.search(r"\b(nan|None)\b", re.sub("<[^>]*>", " ", page))


def test_a_folder_without_a_report_is_named(tmp_path):
    with pytest.raises(SegmentryError, match="Set `version`"):
        read_report(tmp_path)


@pytest.mark.parametrize(
    "written",
    [
        lambda frame: frame.to_html(),
        lambda frame: frame.style.to_html(),
        lambda frame: frame.style.format(str).to_html(),
        lambda frame: frame.style.format(escape="html").to_html(),
    ],
)
def test_an_added_table_is_escaped_once(written):
    page = page_of(shown("text/html", written(pd.DataFrame({HOSTILE: [HOSTILE, "R&D"]}, [HOSTILE, "b"]))))
    assert_inert(page)
    assert page.count("&lt;script&gt;alert(1)&lt;/script&gt;") == 3 and "R&amp;D" in page


@pytest.mark.parametrize("escape", ["</td>\n<td>", "</td>\n</tr></table>", '</td>\n<td class="blank">'])
def test_data_cannot_close_a_stylers_cell(escape):
    frame = pd.DataFrame({"a": [f'x{escape}<h4>Big</h4><a href="http://example.invalid">', "y"]})
    page = page_of(shown("text/html", frame.style.to_html()))
    assert "&lt;h4&gt;Big" in page and '<a href="http://example' not in page


def test_a_styler_keeps_its_colours_but_loads_nothing():
    styler = pd.DataFrame({"a": [1, 2]}).style.highlight_max(color="gold")
    page = page_of(shown("text/html", styler.highlight_min(props="background: url(x.png)").to_html()))
    assert "background-color: gold" in page
    assert_inert(page)


def test_markdown_text_and_images_reach_the_page_but_code_and_errors_do_not():
    picture = base64.b64encode(b"not really a picture").decode()
    page = page_of(
        shown("text/markdown", f"**Top:** {HOSTILE} ![x](http://example.invalid/x.png)"),
        shown("text/html", HOSTILE + "<iframe src='x'></iframe><b>kept</b>"),
        shown("image/png", picture + "\n"),
        shown("image/svg+xml", "<svg><script>alert(1)</script></svg>"),
        new_output("stream", name="stdout", text="a < b"),
        new_output("stream", name="stderr", text="/home/somebody/file.py: a warning"),
        new_output("execute_result", {"text/plain": "<Axes: >"}, execution_count=1),
    )
    assert_inert(page)
    for part in (
        "<strong>Top:</strong> &lt;script",
        "<b>kept</b>",
        f'base64,{picture}"',
        "<pre>a &lt; b</pre>",
    ):
        assert part in page
    assert not re.search("secret_code|somebody|Axes|object&gt;", page)
    assert "<pre>42</pre>" in page_of(new_output("execute_result", {"text/plain": "42"}, execution_count=1))


def test_added_cells_reach_the_page_from_a_real_kernel(tmp_path, monkeypatch):
    notebook = nbformat.read(ROOT / "notebooks/report.ipynb", 4)
    notebook.cells += [
        new_markdown_cell("## My own"),
        new_code_cell("import seaborn as sns\nsns.barplot(means.loc['spend'])"),
        new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nshow(plt.gcf())"),
        new_code_cell("means.loc[['visits']].rename(index={'visits': 'my line'})"),
        new_code_cell("scatter.axes[0].set_title('My title')\nscatter"),
        new_code_cell(
            "import sys\nprint({'numba', 'sklearn', 'segmentry.ingest', 'segmentry.runner'} & set(sys.modules))"
        ),
    ]
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    monkeypatch.setenv("MPLBACKEND", "Agg")
    settings = {"report": {"notebook": str(tmp_path / "mine.ipynb")}, **QUICK}
    page = segment(FRAME, settings).write(tmp_path / "version").read_text(encoding="utf-8")
    executed = nbformat.read(tmp_path / "version/report.ipynb", 4)
    own = page[page.index('<h2 id="my-own">') :]
    assert own.count('src="data:image/png') == 2
    assert "my line" in own and "<figcaption>My title<" in own and "<pre>set()\n</pre>" in own
    assert not any(out.get("name") == "stderr" for cell in executed.cells for out in cell.get("outputs", ()))
    assert str(tmp_path) not in json.dumps(executed) + page


def test_other_numbers_of_segments_give_the_share_of_yes(tmp_path):
    write_files(FRAME.assign(member=(np.arange(300) % 3 == 0) * 1), {"sweep": {"k_max": 3}}, tmp_path)
    assert list(read_report(tmp_path).candidates[3].shares["member"]) == ["yes"]


def test_a_written_notebook_sets_its_version_in_one_place(tmp_path):
    segment(FRAME, QUICK).write(tmp_path)
    cells = nbformat.read(tmp_path / "report.ipynb", 4).cells
    assert sum(bool(re.search("^version =", cell.source, re.M)) for cell in cells) == 1
