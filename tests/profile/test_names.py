"""Names that can go on a slide."""

import numpy as np
import pandas as pd
import pytest
from support import QUICK

from segmentry import SegmentryError, segment
from segmentry.common.vocabulary.foreign import foreign_headers
from segmentry.common.vocabulary.grammar import spelled_out
from segmentry.common.vocabulary.nouns import both_forms, noun_of_key
from segmentry.common.wording import percent
from segmentry.model.model import NamePart
from segmentry.profile.phrases import Phrasebook
from segmentry.profile.portraits import ColumnProfile, NumberProfile
from segmentry.profile.questions import without_lead_in

ROWS = 360
CHANCE = np.random.default_rng(0)
NOISE = CHANCE.normal(size=(4, ROWS))


def column(label, means=(30.0, 60.0), spread=20.0):
    number = NumberProfile.model_construct(
        means=list(means),
        overall=1975 if "year" in label else 45,
        spread=spread,
        ends=(0, 99),
        overall_quantiles=[9] * 5,
    )
    return ColumnProfile.model_construct(name=label, label=label, number=number, category=None)


def run(frame, k, previous=None, **settings):
    return segment(frame, QUICK | {"fit": {"method": "kmeans", "k": k}} | settings, previous)


def names(result, groups):
    return result.assignments["name"].groupby(groups).agg(lambda own: own.mode()[0]).tolist()


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("mnt fruit", "amount for fruit"),
        ("amt paid", "amount paid"),
        ("avg trx qty", "average transaction quantity"),
        ("avg num calls", "average number of calls"),
        ("no of appts", "number of appointments"),
        ("pct of sales", "percentage of sales"),
        ("visit freq", "visit frequency"),
        ("no show rate", "no show rate"),
        ("vitamin n", "vitamin n"),
        ("logins 30d", "logins in 30 days"),
        ("spend last 12mo", "spend last 12 months"),
        ("tickets 3D", "tickets 3D"),
    ],
)
def test_abbreviations_are_spelled_out(short, full):
    assert spelled_out(short) == full


@pytest.mark.parametrize(
    ("label", "high", "low"),
    [
        ("days since signup date", "joined long ago", "joined recently"),
        ("days since last activity", "last active long ago", "recently active"),
        ("months since last claim", "last claim long ago", "recent claim"),
        ("days since birth date", "older", "younger"),
        ("year of birth", "younger", "older"),
        ("account age", "older account", "younger account"),
        ("number of loans", "many loans", "few loans"),
        ("spend last 12 months", "high spend last 12 months", "low spend last 12 months"),
        (
            "On a scale of 1 to 5, how likely are you to return?",
            "more likely to return",
            "less likely to return",
        ),
        ("How important is parking?", "parking: more important", "parking: less important"),
        ("average stay minutes", "long stay", "short stay"),
        ("classes booked", "many classes booked", "few classes booked"),
        ("cars owned", "many cars owned", "few cars owned"),
        ("How long have you lived here?", "lived here longer", "lived here less long"),
        ("tenure months", "long tenure", "short tenure"),
        (
            "how satisfied are you with our staff?",
            "more satisfied with our staff",
            "less satisfied with our staff",
        ),
    ],
)
def test_numbers_are_worded_as_people_do(label, high, low):
    book = Phrasebook([column(label)], [])
    assert [book.phrase(NamePart(column=label, high=side), 0) for side in (True, False)] == [high, low]


@pytest.mark.parametrize(
    ("label", "yes", "no"),
    [
        ("yummy", "yummy", "not yummy"),
        ("partner", "has partner", "no partner"),
        ("is active", "active", "not active"),
        ("senior citizen", "senior citizen", "not a senior citizen"),
        ("owns boat", "owns boat", "does not own boat"),
        ("email verified flag", "email verified", "email not verified"),
        ("Do you have a pet?", "has pet", "no pet"),
        ("Would you buy again?", "would buy again", "would not buy again"),
        ("tiene hijos", "tiene hijos: yes", "tiene hijos: no"),
    ],
)
def test_yes_and_no_are_worded_as_people_do(label, yes, no):
    book = Phrasebook([column(label).replace(number=None)], [])
    assert [book.phrase(NamePart(column=label, level="", high=side), 0) for side in (True, False)] == [yes, no]


def test_long_headers_keep_whole_words_that_differ_and_their_negation():
    labels = [f"total value of the {kind} held at the end of the month" for kind in ("loans", "cards")]
    labels += ["share of the parcels sent from our depots in winter that did not arrive"]
    book = Phrasebook(list(map(column, labels)), [])
    phrases = [book.phrase(NamePart(column=label), 0) for label in labels]
    assert phrases[:2] == ["high total value of loans held", "high total value of cards held"]
    assert "not arrive" in phrases[2] and set(phrases[2].split()[1:]) <= set(labels[2].split())


def test_questions_that_only_start_alike_keep_their_start():
    deeds = ["recommend us to a friend or a colleague", "switch to another provider within the year"]
    labels = [f"How likely are you to {deed}?" for deed in deeds]
    book = Phrasebook(list(map(column, labels)), [])
    assert book.phrase(NamePart(column=labels[1]), 0) == "more likely to switch to another provider"


@pytest.mark.parametrize(
    "lead_in",
    ["To what extent do you agree with this statement: ", "How much do you agree or disagree that ", ""],
)
def test_a_statement_is_named_whole_and_without_its_lead_in(lead_in):
    label = without_lead_in(f"Q2. {lead_in}my coach treats everyone in the squad fairly")
    said = Phrasebook([column(label)], [label]).phrase(NamePart(column=label, level="Agree"), 0)
    assert said == "my coach treats everyone in the squad fairly: Agree"


def test_a_name_does_not_say_one_thing_twice():
    rich, groups = np.arange(ROWS) % 2, np.arange(ROWS) % 2
    spend = 50 + 30 * rich + 4 * NOISE[0]
    frame = pd.DataFrame({"spend": spend, "outlay": spend + NOISE[1], "rating": 5 + 1.2 * rich + NOISE[2]})
    for name in names(run(frame, 2), groups):
        assert "rating" in name and ("spend" in name) != ("outlay" in name)


def test_a_name_sets_its_segment_apart_from_the_next():
    tier = np.array([0, 0, 0, 0, 1, 2])[np.arange(ROWS) % 6]
    frame = pd.DataFrame({"spend": 100 + 50 * tier + 3 * NOISE[0]})
    assert names(run(frame, 3, scale={"transform": "none"}), tier) == [
        "Low spend",
        "Above-average spend",
        "High spend",
    ]


def test_a_segment_in_the_middle_says_so_where_that_sets_it_apart():
    group = np.arange(ROWS) % 4
    frame = pd.DataFrame(
        {
            "age": np.array([30, 30, 30, 60])[group] + NOISE[0],
            "income": np.array([20, 50, 80, 50])[group] + NOISE[1],
        }
    )
    frame.loc[group == 3, "income"] += 8 * NOISE[2][group == 3]
    result = run(frame, 4)
    [card] = [found for found in result.summary["segments"] if found["name"] == "Younger, mid-range income"]
    assert names(result, group)[1] == card["name"]
    assert card["traits"][1] == f"income {frame.income[group == 1].mean():.0f} (average 50)"


def test_the_mean_of_ordered_bands_does_not_pass_for_years():
    group, bands = np.arange(ROWS) % 2, np.array(["0-2 years", "3-5 years", "6-10 years", "11-20 years"])
    tenure = bands[2 * group + (np.arange(ROWS) % 4 < 2)]
    result = run(pd.DataFrame({"tenure": tenure, "spend": 50 + 30 * group + NOISE[0]}), 2)
    assert any("tenure: 3.5 of 4" in line for found in result.summary["segments"] for line in found["traits"])


def test_an_answer_comes_with_its_question_and_lapses_when_it_changes():
    group = np.arange(ROWS) % 2
    steps = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])

    def drop(top, previous=None):
        step = np.where(NOISE[0] > 1.3, np.arange(ROWS) // 2 % 5, top * group)
        frame = pd.DataFrame({"I trust my bank": steps[step], "spend": 9 + 1.5 * group + NOISE[1]})
        return run(frame, 2, previous, track={"refit": "never"})

    first = drop(4)
    assert "trust my bank: strongly agree" in names(first, group)[1].lower()
    assert "trust my bank: agree" in names(drop(3, first.model), group)[1].lower()


def test_a_stored_name_is_kept_word_for_word_until_a_label_is_set():
    group = np.arange(ROWS) % 2
    frame = pd.DataFrame({"MntTea": 50 + 30 * group + NOISE[0]})
    first = run(frame, 2)
    assert names(first, group) == ["Low amount for tea", "High amount for tea"]
    old = [found.replace(name=found.name.replace("amount for", "mnt")) for found in first.model.segments]
    model = first.model.replace(segments=old)
    assert names(run(frame, 2, model), group) == ["Low mnt tea", "High mnt tea"]
    labelled = run(frame, 2, model, profile={"labels": {"MntTea": "tea spend"}})
    assert names(labelled, group) == ["Low tea spend", "High tea spend"]


@pytest.mark.parametrize("spread", [0.2, 4.0, 300.0])
def test_small_rates_keep_their_digits(spread):
    rates = [0.104, 0.021, 0.015]
    assert list(map(column("rate", rates, spread).text, rates)) == ["0.104", "0.021", "0.015"]
    assert column("rate", [0.015, 5321.77], 300).text(5321.77) == "5,322"
    assert [percent(rate, rates) for rate in rates] == ["10.4%", "2.1%", "1.5%"]
    assert [percent(0.104, [0, 0.5]), percent(0.9999)] == ["10%", ">99.9%"]


def test_foreign_headers_keep_their_capitals_and_get_no_english_grammar():
    group = np.arange(ROWS) % 2
    bought = pd.Timestamp("2024-06-01") - pd.to_timedelta((30 + 200 * group + 9 * NOISE[0]).round(), "D")
    frame = pd.DataFrame({"Letzter Kauf": bought, "Umsatz": 90 - 12 * group + 9 * NOISE[1]})
    assert names(run(frame, 2), group) == [
        "Letzter Kauf: recent, Umsatz: high",
        "Letzter Kauf: long ago, Umsatz: low",
    ]


@pytest.mark.parametrize(
    ("headers", "foreign"),
    [
        ("edad, ingresos, tiene hijos, total spend", "edad, ingresos, tiene hijos"),
        ("来店回数, Доход, visits", "来店回数, Доход"),
        ("land, café visits, rainfall, salary", ""),
    ],
)
def test_a_header_is_foreign_by_its_script_or_by_its_table(headers, foreign):
    assert foreign_headers(headers.split(", ")) == set(foreign.split(", ")) - {""}


def test_the_noun_comes_from_the_key_or_the_settings():
    keys = {
        "CustomerID": "customer",
        "Country": "country",
        "store_no": "store",
        "Kundennummer": "customer",
        "ID": None,
    }
    assert {key: noun_of_key(key) for key in keys} == keys
    given = ["branches", "policy", "people", "goose/geese"]
    assert list(map(both_forms, given)) == [
        ("branch", "branches"),
        ("policy", "policies"),
        ("person", "people"),
        ("goose", "geese"),
    ]
    with pytest.raises(SegmentryError, match=r"report\.noun"):
        run(pd.DataFrame({"a": NOISE[0]}), 2, report={"noun": " "})
