"""Shades, digits and circles that can be taken at face value."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from segmentry.common.wording import percent, percent_range
from segmentry.profile.portraits import ColumnProfile, Noun, NumberProfile
from segmentry.report.chart import axis_labels
from segmentry.report.figures.scatters import CIRCLE, _mark_centres
from segmentry.report.tables.comparison import FULL_SHADE, number_line, share_line


def test_a_small_count_is_shaded_in_its_own_standard_deviations():
    children = np.repeat([0, 1], [60, 40])
    quantiles = np.quantile(children, [0.05, 0.25, 0.5, 0.75, 0.95]).tolist()
    number = NumberProfile.model_construct(means=[0.9], spread=children.std(), overall_quantiles=quantiles)
    line = number_line(ColumnProfile.model_construct(name="kids", label="kids", number=number), [0.9, 0.4])
    assert line.cells[0].shade * FULL_SHADE == pytest.approx(0.5 / children.std())


def test_the_shares_of_a_level_have_the_same_digits():
    shares = [(0.104, 0.104), (0.021, 0.021), (0, 0.03), (0.05, 0.05)]
    line = share_line(ColumnProfile.model_construct(label="plan"), "gold", shares, False)
    assert [cell.text for cell in line.cells] == ["10.4%", "2.1%", "≤3%", "5%"]


def test_no_centre_s_number_covers_another():
    axes = Figure(dpi=72).subplots()
    centres = {1: (0.0, 0.0), 2: (9.0, 9.0)} | dict.fromkeys(range(3, 21), (4.0, 4.0))
    _mark_centres(axes, centres, dict.fromkeys(centres, "#000000"))
    places = [text.get_position() for text in axes.texts]
    assert pdist(axes.transData.transform(places)).min() >= CIRCLE - 1e-6
    assert np.allclose(places[:3], list(centres.values())[:3])


def test_the_noun_replaces_rows_as_a_word():
    assert Noun(many=r"a\1s").for_rows("It grows with 500 rows.") == r"It grows with 500 a\1s."


def test_rare_and_negative_shares_keep_their_meaning():
    assert [percent_range(0, 4 / 1239), percent_range(1 - 4 / 1239, 1)] == ["≤0.4%", "≥99.6%"]
    assert [percent(-0.021), percent(-1e-5)] == ["−2.1%", "0%"]


def test_a_label_is_cut_for_its_own_width_and_shows_a_cut_within_a_word():
    labels = {"a": "来店回数", "b": "floor area in metres", "c": "Kraftfahrzeughaftpflichtversicherung"}
    assert axis_labels(labels, 22) == labels | {"c": "Kraftfahrzeughaftp…"}
