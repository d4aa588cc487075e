"""Ordered scales, tick boxes and lists of options."""

import numpy as np
import pandas as pd
import pytest
from support import QUICK, customers, prepared

from segmentry import SegmentryError, segment

ROWS = 240
AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def with_column(values, name="q", settings=None):
    return prepared(customers().assign(**{name: np.resize(np.array(values, object), ROWS)}), settings)[1]


def ratings(seed=0):
    random = np.random.default_rng(seed)
    centres = np.array([[1, 5, 2, 4], [5, 4, 5, 1], [2, 1, 4, 5]])[np.arange(ROWS) % 3]
    return pd.DataFrame(np.clip(centres + random.integers(-1, 2, centres.shape), 1, 5), columns=list("abcd"))


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Somewhat disagree|Neutral|Somewhat agree|Agree|Strongly agree",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Somewhat satisfied|Very satisfied",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Never|Rarely|Sometimes|Often|Always",
        "Poor|Fair|Good|Very good|Excellent",
        "1 - Very unlikely|2 - Unlikely|3 - Neutral|4 - Likely|5 - Very likely",
        "1 - Not at all|2|3|4|5 - Extremely",
        "Muy en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Muy de acuerdo",
        "Discordo totalmente|Discordo|Indiferente|Concordo|Concordo totalmente",
        "Jamais|Rarement|Parfois|Souvent|Toujours",
        "sehr unzufrieden|eher unzufrieden|teils/teils|eher zufrieden|sehr zufrieden",
        "Mai|Raramente|A volte|Spesso|Sempre",
        "Helemaal mee oneens|Mee oneens|Neutraal|Mee eens|Helemaal mee eens",
        "Zdecydowanie nie|Raczej nie|Trudno powiedzieć|Raczej tak|Zdecydowanie tak",
        "Kesinlikle katılmıyorum|Katılmıyorum|Kararsızım|Katılıyorum|Kesinlikle katılıyorum",
        "Sangat Tidak Setuju|Tidak Setuju|Kurang Setuju|Setuju|Sangat Setuju",
        "非常不满意|不满意|一般|满意|非常满意",
        "不満|やや不満|どちらともいえない|やや満足|満足",
        "Under 18|18-24|25-34|35-64|65+",
        "<$10k|$10k-$20k|$20,000 to $49,999|$50k or more",
        "Less than 6 months|6-12 months|1-2 years|More than 2 years",
        "Menos de 18 años|De 18 a 25 años|Más de 25 años",
        "Under $500M|$500M-$1B|$1B-$5B|$5B+",
        "19歳以下|20～29歳|30歳以上",
    ],
)
def test_scales_count_from_the_lowest_answer(scale):
    labels = scale.split("|")
    parser = with_column([*labels[::-1], "Don't know"]).parser
    steps = parser.only(["q"]).parse(pd.DataFrame({"q": [*labels, "Don't know"]}))["q"]
    np.testing.assert_array_equal(steps, [*range(1, len(labels) + 1), np.nan])


@pytest.mark.parametrize(
    "levels",
    [
        "Good|Blue|Average|Round",
        "1 - Sales|2 - Support|3 - Billing",
        "iPhone 12|iPhone 13|iPhone 14",
        "100-500 g|1-2 kg|2-5 kg",
        "2-1|1-3|0-2|1-1",
        "Leeds, UK|Lyon, France|York, UK|Nice, France",
        "Yes, often|Yes, once|No, never",
    ],
)
def test_look_alikes_are_plain_categories(levels):
    column = with_column(levels.split("|")).columns["q"]
    assert (column.role, column.type, column.form) == ("feature", "category", "plain")


@pytest.mark.parametrize("never_given", [None, 1, 2, 3])
def test_words_are_segmented_as_numbers_would_be(never_given):
    numbers = ratings().replace({never_given: 4}) if never_given else ratings()
    words = numbers.map(lambda step: AGREE[step - 1])
    by_numbers, by_words = segment(numbers, QUICK), segment(words, QUICK)
    assert by_words.assignments["segment"].equals(by_numbers.assignments["segment"])
    later = ratings(1)
    expected = by_numbers.model.predict(later)["segment"]
    assert by_words.model.predict(later.map(lambda step: AGREE[step - 1].upper()))["segment"].equals(expected)


def test_a_range_that_nobody_chose_keeps_its_step():
    assert with_column(["18-24", "25-34", "45-54"]).parser.scales["q"] == ["18-24", "25-34", "35-44", "45-54"]


def test_ordered_pandas_categories():
    sizes = pd.Categorical(np.resize(["S", "XL", "M"], ROWS), ["S", "M", "L", "XL"], ordered=True)
    frame = customers().assign(size=sizes)
    assert prepared(frame)[1].parser.parse(frame[:3])["size"].tolist() == [1, 4, 2]


def test_columns_order():
    settings = {"columns": {"order": {"Q": ["Tin", "Silver", "Gold"]}}}
    cleaning = with_column(["gold", "Tin", "Silver"] * 9 + ["Staff", "Not sure"], settings=settings)
    cells = pd.DataFrame({"q": ["Gold", "tin", "Staff"]})
    np.testing.assert_array_equal(cleaning.parser.only(["q"]).parse(cells)["q"], [3, 1, np.nan])
    assert "count as blank (8 rows)" in cleaning.warnings[0]
    with pytest.raises(SegmentryError, match="lacks 'Silverr'"):
        with_column(["Gold", "Tin", "Silverr"], settings=settings)
    with pytest.raises(SegmentryError, match="lacks 1 rare answer, and no row has 'Silver'"):
        with_column(["Gold", "Tin"] * 60 + ["Silverr"], settings=settings)


def test_a_later_drop_keeps_the_scale_whatever_answers_it_has():
    words = ratings().map(lambda step: AGREE[step - 1])
    later = words.assign(a=np.resize(["Agree", "Strongly agree"], ROWS))
    model = segment(later, QUICK | {"track": {"refit": "always"}}, previous=segment(words, QUICK).model).model
    assert model.recipe.parser.scales["a"] == AGREE


def test_tick_boxes_are_yes_or_no_and_notes_are_not():
    rows = np.arange(ROWS)
    boxes = {"buys_tea": ("Tea", 3), "vip": ("x", 40), "Q5_1": (1, 2), "loyalty": ("Member", 2)}
    others = {"extra": ("rang twice about a late bill", 3), "flag": ("late payer", 60), "rate": (11, 2)}
    columns = {
        name: pd.Series([mark] * ROWS).where(rows % n == 0) for name, (mark, n) in (boxes | others).items()
    }
    frame = customers().assign(**columns, country=pd.Series(["UK"] * ROWS).where(rows % 5 > 0))
    parser = prepared(frame)[2].parser
    assert list(parser.ticks) == list(boxes)
    assert parser.parse(frame)["buys_tea"].tolist() == ["yes", "no", "no"] * 80


@pytest.mark.parametrize(("options", "separator"), [("Tea Coffee Juice", ", "), ("1 2 12 6", ";")])
def test_a_list_of_options_is_encoded_by_its_options(options, separator):
    options, random = np.array(options.split()), np.random.default_rng(0)
    ticked = random.random((ROWS, len(options))) < 0.4
    cells = [separator.join(random.permutation(options[row])) or None for row in ticked]
    frame = customers().assign(used=cells)
    recipe = prepared(frame)[2]
    axes = recipe.axes(recipe.parser.parse(frame))[:, np.array(recipe.sources) == "used"]
    np.testing.assert_array_equal(axes > 0, ticked[:, np.argsort(options)])
    flags = segment(frame, QUICK).model.predict(frame[:2].assign(used=[None, f"{options[0]}{separator}9"]))[
        "flags"
    ]
    assert ["unseen" in text or "filled" in text for text in flags] == [False, True]


@pytest.mark.parametrize(
    ("common", "rare", "advised"),
    [
        ("Favorable", "Unfavorable", False),
        ("Typical", "Atypical", False),
        ("Ireland", "Iceland", False),
        ("Australia", "Austria", False),
        ("Plan A", "Plan B", False),
        ("Manager", "Manger", True),
        ("London", "Lodnon", True),
    ],
)
def test_advice_is_only_for_slips(common, rare, advised):
    assert bool(with_column([common, "Other"] * 30 + [rare]).misspellings) == advised
