import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

import segmentry
from segmentry.export.report_data import ReportData
from segmentry.profile.portraits import Backtest, Later, SegmentProfile
from segmentry.report import prose
from segmentry.slides.charts import MOST_BARS, _tick_format
from segmentry.slides.deck import BODY, HEIGHT, WIDTH, Deck
from segmentry.slides.outcomes import LINE_LETTERS, _bar_title, backtest
from segmentry.slides.story import READABLE, _listed
from segmentry.slides.text import SMALLEST, Paragraph, add_text, fitting_count, height_of
from segmentry.steps.slides import make_slides

RISKY = '=HYPERLINK("x") <b>&'
LONER = 987_654


def customers(seed, sizes):
    rng = np.random.default_rng(seed)
    group = np.repeat(range(len(sizes)), sizes)
    return pd.DataFrame(
        {
            "customer_id": [f"C{row:04}" for row in range(len(group))],
            "spend": rng.normal(np.take([200, 900, 500, LONER], group), 30).round(),
            "visits": rng.normal(np.take([20, 22, 60, 400], group), 2).round(),
            RISKY: rng.normal(np.take([50, 80, 80, 900], group), 3).round(),
            "churn": np.where(rng.random(len(group)) < np.take([0.5, 0.1, 0.2, 1], group), "yes", "no"),
        }
    )


def deck_of(result, folder):
    result._chain.run("export", version=folder)  # `write` would also run the notebook
    make_slides(folder, folder / "slides.pptx")
    return Presentation(folder / "slides.pptx")


def words(slide):
    return " ".join(slide.element.xpath(".//a:t/text()"))


def charts(slide):
    return [shape.chart for shape in slide.shapes if getattr(shape, "has_chart", False)]


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    settings = {"fit": {"k": 3}, "title": "Shop\x07 " + RISKY}
    first = segmentry.segment(customers(0, [120, 90, 60]), settings)
    frame, folder = customers(1, [120, 90, 75]), tmp_path_factory.mktemp("slides")
    result = segmentry.segment(frame, settings, previous=first.model)
    return frame, result, folder, deck_of(result, folder)


def test_the_slides_tell_the_story_in_order(second):
    _, result, _, deck = second
    titles = [slide.shapes.title.text for slide in deck.slides]
    assert titles[0].endswith(f"{RISKY}: 285 customers in 3 segments")
    assert titles[1].startswith("Side by side")
    assert titles[2:5] == [f"{s['id']}. {s['name']}" for s in result.summary["segments"]]
    assert titles[5].startswith("Churn")
    assert titles[6].endswith("the model is kept")
    assert titles[-1] == "Method"


def test_charts_are_native_and_hold_the_true_figures(second):
    frame, result, _, deck = second
    segment = result.assignments["segment"]
    [sizes], [churn] = charts(deck.slides[0]), charts(deck.slides[5])
    assert sizes.plots[0].series[0].values == pytest.approx(
        segment.value_counts(normalize=True).sort_index().tolist()
    )
    rates = (frame["churn"] == "yes").groupby(segment).mean().sort_values(ascending=False)
    assert churn.plots[0].series[0].values == pytest.approx(rates.tolist())
    assert [int(name.split(".")[0]) for name in churn.plots[0].categories] == rates.index.tolist()


def test_a_chart_s_workbook_matches_it_and_text_stays_text(second):
    found = [chart for slide in second[-1].slides for chart in charts(slide)]
    texts = []
    for chart in found:
        sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
        names, values = sheet["A"][1:], sheet["B"][1:]
        assert [cell.value for cell in names] == list(chart.plots[0].categories)
        assert [cell.value for cell in values] == pytest.approx(chart.plots[0].series[0].values)
        assert {cell.data_type for cell in names} == {"s"}
        texts += [cell.value for cell in names]
    assert any(text.startswith("=") for text in texts)


def test_nothing_leaves_its_slide_or_is_too_small_to_read(second):
    for slide in second[-1].slides:
        for shape in slide.shapes:
            assert (shape.left + shape.width) / 12_700 <= WIDTH
            assert (shape.top + shape.height) / 12_700 <= HEIGHT
        assert min(map(int, slide.element.xpath(".//a:rPr/@sz"))) >= 1100


# The sequences of ECMA-376 for the elements to which we add children. PowerPoint refuses any other order.
SEQUENCES = {
    "ser": "idx order tx spPr invertIfNegative pictureOptions dPt dLbls trendline errBars cat val",
    "dPt": "idx invertIfNegative marker bubble3D explosion spPr",
    "errBars": "errDir errBarType errValType noEndCap plus minus val spPr",
    "plotArea": "layout barChart catAx valAx dTable spPr",
    "manualLayout": "layoutTarget xMode yMode wMode hMode x y w h",
    "scaling": "logBase orientation max min",
    "pPr": "lnSpc spcBef spcAft buFont buChar tabLst defRPr",
}


def test_elements_follow_the_schema_s_order(second):
    roots = [root for s in second[-1].slides for root in [s.element, *(c._chartSpace for c in charts(s))]]
    for name, sequence in SEQUENCES.items():
        parents = [parent for root in roots for parent in root.iter(f"{{*}}{name}")]
        assert parents, name
        for parent in parents:
            places = [sequence.split().index(child.tag.partition("}")[2]) for child in parent]
            assert places == sorted(places), name
            assert len(places) - len(set(places)) == max(len(parent.findall("{*}dPt")) - 1, 0), name


def test_the_axis_spans_every_whisker(second):
    [chart] = charts(second[-1].slides[5])
    reaches = map(float, chart._chartSpace.xpath(".//c:plus//c:v/text()"))
    assert chart.value_axis.maximum_scale >= max(np.add(chart.plots[0].series[0].values, list(reaches)))


def test_a_withheld_rate_is_not_drawn_as_zero_or_compared_with_a_dash(tmp_path):
    frame = customers(3, [120, 90, 60])
    frame.loc[120:, "churn"] = ["yes", *["no"] * 149]
    deck = deck_of(segmentry.segment(frame, {"fit": {"k": 3}}), tmp_path)
    assert "– overall" not in " ".join(map(words, deck.slides))
    [plot] = charts(deck.slides[5])[0].plots
    assert None in plot.series[0].values
    assert ["no bar" in name for name in plot.categories] == [v is None for v in plot.series[0].values]


def test_equal_results_are_equal_files(second, tmp_path):
    folder = second[2]
    make_slides(folder, tmp_path / "again.pptx")
    assert (tmp_path / "again.pptx").read_bytes() == (folder / "slides.pptx").read_bytes()
    assert {entry.date_time[0] for entry in zipfile.ZipFile(folder / "slides.pptx").infolist()} == {2000}


def test_a_segment_of_too_few_rows_is_not_described(tmp_path):
    settings = {"fit": {"k": 4}, "clean": {"outliers": {"method": "none"}}, "scale": {"transform": "none"}}
    frame = customers(2, [120, 90, 60, 2])
    result = segmentry.segment(frame, settings)
    [small] = result.summary["withheld_segments"]
    deck = deck_of(result, tmp_path)
    assert not any(slide.shapes.title.text.startswith(f"{small}.") for slide in deck.slides)
    shown = [words(slide) for slide in deck.slides]
    shown += [name for slide in deck.slides for chart in charts(slide) for name in chart.plots[0].categories]
    assert not re.search(r"98[78],\d\d\d", " ".join(shown))
    assert "cannot be described" in shown[0]


def test_a_segments_bars_fill_its_own_chart(second):
    for slide in list(second[-1].slides)[2:5]:
        [chart] = charts(slide)
        longest, axis = max(map(abs, chart.plots[0].series[0].values)), chart.value_axis
        assert max(axis.maximum_scale, -axis.minimum_scale) == pytest.approx(max(longest, 0.5))


def test_an_outcomes_table_ends_level_with_its_chart(second):
    chart, table = (shape for shape in second[-1].slides[5].shapes if not shape.has_text_frame)
    assert table.top + table.height == pytest.approx(chart.top + chart.height, rel=0.02)


def test_a_list_leaves_no_line_alone_on_its_last_slide(tmp_path):
    lines, deck = [Paragraph("step")] * 99, Deck("Title", "")
    room = fitting_count(lines, BODY, READABLE)
    _listed(deck, "Method", lines[: room + 1])
    deck.save(tmp_path / "list.pptx")
    first, last = (words(slide).count("step") for slide in Presentation(tmp_path / "list.pptx").slides)
    assert first + last == room + 1 and first - last <= 1


def test_long_questions_keep_the_words_that_tell_them_apart(tmp_path):
    rng, things = np.random.default_rng(0), ["groceries", "furniture", "clothing"]
    asked = (
        "Thinking about the last twelve months, which of these ways do you use most often to buy {} at home?"
    )
    answers = np.array(
        [f"I order it on the website and then have it {how}" for how in ("sent", "held", "fitted")]
    )
    group = np.arange(150) % 3
    frame = pd.DataFrame({asked.format(t): answers[(group + (rng.random(150) < 0.1)) % 3] for t in things})
    [chart] = charts(deck_of(segmentry.segment(frame, {"fit": {"k": 3}}), tmp_path).slides[2])
    for name in chart.plots[0].categories:
        assert re.search("(groceries|furniture|clothing).*(sent|held|fitted)", name)


@pytest.mark.parametrize(
    ("step", "are_shares", "expected"),
    [(0.2, True, "0%"), (5e-4, True, "0.00%"), (2e-6, False, "0.0E+0"), (5e11, False, '0,,,"bn"')],
)
def test_ticks_are_short_and_differ(step, are_shares, expected):
    assert _tick_format(step, are_shares).split(";")[0] == expected


def test_text_too_long_for_the_smallest_type_is_cut_to_its_box():
    slide = Deck("Title", "").slide("Title")
    add_text(slide, BODY, [Paragraph("Short."), Paragraph("word " * 3_000 + "88%")])
    written = [Paragraph(one.text) for one in slide.shapes[-1].text_frame.paragraphs]
    assert height_of(written, SMALLEST, BODY.width) <= BODY.height
    assert written[0].text == "Short." and written[1].text.endswith("88%")


def test_a_back_test_s_range_is_not_drawn_as_zero_and_reads_as_on_the_page(second):
    report = ReportData.model_validate_json((second[2] / "report.json").read_bytes())
    later = {1: Later(customers=270, bought_again=(266 / 270, 1), spend=9)}
    tested = Backtest(
        as_of="2024-01-01", days=9, explained=0.5, explained_rfm=0.4, segments=later, bands=[], bought_again=0.5
    )
    report, deck = report.replace(profile=report.profile.replace(backtest=tested)), Deck("Title", "")
    backtest(deck, report)
    assert charts(deck._file.slides[0])[1].plots[0].categories[0].endswith("(≥98%, no bar)")
    assert "<b>≥98%</b> bought again" in prose.overview(report)


def test_among_many_bars_a_name_keeps_to_one_line_with_its_range():
    segment = SegmentProfile.model_construct(id=9, name="Low balance, " * 6)
    title = _bar_title(segment, MOST_BARS, (0.4, 0.48))
    assert len(title) <= LINE_LETTERS and title.startswith("9. Low") and title.endswith("(40–48%, no bar)")


def test_axes_have_unsigned_ids_as_the_schema_asks(second):
    [chart] = charts(second[-1].slides[0])
    ids = chart._chartSpace.xpath(".//c:axId/@val | .//c:crossAx/@val")
    assert len(set(ids)) == 2 and all(map(str.isdigit, ids))


def test_cards_of_long_traits_are_wide(second):
    report = ReportData.model_validate_json((second[2] / "report.json").read_bytes())
    segments = [segment.replace(traits=["word " * 40] * 4) for segment in report.profile.segments]
    wordy = report.replace(profile=report.profile.replace(segments=segments))
    assert ["cards wordy" in prose.overview(one) for one in (report, wordy)] == [False, True]
