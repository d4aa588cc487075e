"""Outcomes by segment, against SciPy, pandas and planted truth."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import segmentry
from segmentry.common.errors import SegmentryError
from segmentry.profile import inference
from segmentry.profile.inference import Group
from segmentry.profile.outcome_levels import yes_levels
from segmentry.profile.outcomes import Outcome
from segmentry.profile.totals import Totals

SIZES = [300, 200, 100]  # so the planted groups become segments 1, 2 and 3
GROUP = np.repeat([1, 2, 3], SIZES)


def table(seed=0, **more):
    random = np.random.default_rng(seed)
    visits, fee = (random.normal(np.array(centres)[GROUP - 1]) for centres in ([10, 30, 50], [60, 20, 90]))
    return pd.DataFrame({"visits": visits, "monthly_fee": fee, **more})


def planted(*yeses, levels=("No", "Yes")):
    return np.concatenate(
        [np.repeat(levels, [size - yes, yes]) for size, yes in zip(SIZES, yeses, strict=True)]
    )


def run(frame, previous=None, report=None, **columns):
    settings = {"fit": {"k": 3, "method": "kmeans"}, "sweep": {"k_max": 3, "methods": []}, "columns": columns}
    return segmentry.segment(frame, settings | {"report": report or {}}, previous)


def found(result, name):
    return next(outcome for outcome in result.summary["outcomes"] if outcome["name"] == name)


def figures(result, name, field):
    return [estimate[field] for estimate in found(result, name)["estimates"]]


def rate(yes, rows):
    return Group(rows, rows, yes / rows, yes / rows)


def mean(values):
    return Group(len(values), len(values), values.mean(), values.mean(), values.var())


def test_intervals_and_tests_are_scipys():
    random = np.random.default_rng(0)
    for _ in range(60):
        rows = (10 ** random.uniform(0.5, 5.5, 2)).astype(int)
        yes = random.binomial(rows, random.uniform() ** 3)
        groups = list(map(rate, yes, rows))
        wilson = stats.binomtest(yes[0], rows[0]).proportion_ci(method="wilson")
        assert inference.rate_interval(groups[0]) == pytest.approx(wilson)
        side = "greater" if groups[0].mean > groups[1].mean else "less"
        fisher = stats.fisher_exact(np.column_stack([yes, rows - yes]), side).pvalue
        assert inference.rate_p_value(*groups) == pytest.approx(min(1, 2 * fisher), rel=1e-5)
        a, b = (random.lognormal(size=size) for size in random.integers(3, 90, 2))
        assert inference.mean_interval(mean(a)) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
        larger = max(stats.ttest_ind(a, b, equal_var=equal).pvalue for equal in (True, False))
        assert inference.mean_p_value(mean(a), mean(b)) == pytest.approx(larger)
        assert inference.pooled([mean(a), mean(b)]) == pytest.approx(mean(np.append(a, b)))


def test_holm_steps_down_and_stops_at_the_first_miss():
    assert inference.beyond_chance({"a": 0.012, "b": 0.016, "c": 0.03, "d": 0.04}) == {"a", "b"}


@pytest.mark.parametrize("is_rate", [True, False])
def test_false_alarms_are_rare_on_null_tables(is_rate):
    random, alarms, tables = np.random.default_rng(1), 0, 300
    test = inference.rate_p_value if is_rate else inference.mean_p_value
    for _ in range(tables):
        groups = [
            rate(random.binomial(rows, 0.1), rows) if is_rate else mean(random.lognormal(size=rows))
            for rows in (600, 250, 100, 30)
        ]
        rests = [inference.pooled(groups[:at] + groups[at + 1 :]) for at in range(4)]
        alarms += bool(inference.beyond_chance(dict(enumerate(map(test, groups, rests)))))
    assert alarms <= 0.05 * tables


@pytest.mark.parametrize(
    ("column", "levels", "yes"),
    [
        ("Churn", ["Yes", "No"], "Yes"),
        ("Churn", ["1", "0", "(blank)"], "1"),
        ("Churn", ["True.", "False."], "True."),
        ("gekündigt", ["ja", "nein", "unknown"], "ja"),
        ("gekündigt", ["J", "N"], "J"),
        ("流失", ["是", "否"], "是"),
        ("Status", ["Churned", "Retained"], "Churned"),
        ("Status", ["Churned", "Not churned"], "Churned"),
        ("Attrition_Flag", ["Attrited Customer", "Existing Customer"], "Attrited Customer"),
        ("Retained", ["Retained", "Churned"], "Retained"),
        ("Churn", ["No"], "yes"),
        ("Deal", ["Won", "Lost"], "Lost"),
    ],
)
def test_which_level_is_yes(column, levels, yes):
    assert [found.level for found in yes_levels(column, levels, "")] == [yes]


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(2)
    frame = table(
        Churn=planted(30, 100, 24).astype(object),
        gender=np.where(random.random(600) < np.where(GROUP == 3, 0.97, 0.4), "Female", "Male"),
        later=random.normal(50 + 10 * (GROUP == 1), 8),
        luck=random.integers(0, 2, 600),
        **{"=stage": random.choice(["Won", "Lost", "Open"], 600)},
    )
    frame.loc[[0, 1, *range(300, 320)], "Churn"] = None
    return frame


@pytest.fixture(scope="module")
def result(frame):
    return run(frame, outcomes=["later", "luck", "=stage"])


def test_figures_are_those_of_the_rows(frame, result):
    assert (result.assignments.segment == GROUP).all()
    churned, by = frame.Churn.map({"Yes": 1, "No": 0}), result.outcomes.groupby("outcome")
    for name, values in {
        "Churn": churned,
        "later": frame.later,
        "=stage=Won": frame["=stage"] == "Won",
    }.items():
        for line, (_, own) in zip(by.get_group(name).itertuples(), values.groupby(GROUP), strict=True):
            own = own.dropna()
            interval = (
                stats.ttest_1samp(own, 0).confidence_interval()
                if name == "later"
                else stats.binomtest(int(own.sum()), len(own)).proportion_ci(method="wilson")
            )
            assert line[3:] == pytest.approx((own.mean(), *interval, own.mean() / values.mean()))
    assert figures(result, "Churn", "at_stake") == pytest.approx(
        (frame.monthly_fee * churned).groupby(GROUP).sum().tolist()
    )


def test_it_says_which_segments_differ_and_when_none_does(result):
    assert figures(result, "Churn", "stands") == ["lower", "higher", None]
    assert figures(result, "later", "differs_from") == [[2, 3], [1], [1]]
    assert found(result, "luck")["headline"] == "No segment differs from the rest in luck by more than chance"
    assert [c for c, about in result.summary["columns"].items() if about["role"] == "feature"] == [
        "visits",
        "monthly_fee",
    ]


def test_a_segment_that_stands_for_a_protected_group_is_named(result):
    [warning] = [text for text in result.summary["warnings"] if "protected" in text]
    assert "segment 3 is ≥96% “Female”" in warning and "segment 1" not in warning


def test_the_files_and_the_first_screen_have_them(result, tmp_path):
    from segmentry.export.report_data import ReportData
    from segmentry.report import prose, tables

    result._chain.run("export", version=tmp_path)
    result._chain.run("workbook", version=tmp_path, book=tmp_path / "segments.xlsx")
    written = pd.read_csv(tmp_path / "outcomes.csv")
    assert list(written) == ["outcome", "segment", "value", "low", "high", "lift"]
    assert "'=stage=Won" in set(written.outcome)
    sheets = pd.read_excel(tmp_path / "segments.xlsx", sheet_name=None, engine="openpyxl")
    for values in (written.value, sheets["Outcomes"].value):
        assert values.tolist() == pytest.approx(result.outcomes.value.tolist())
    assert "gender=Female" in sheets["Described"]
    assert json.loads((tmp_path / "summary.json").read_text())["outcomes"] == result.summary["outcomes"]
    report = ReportData.load(tmp_path / "report.json")
    highs = [rule.coverage_range[1] if rule.coverage_range else np.nan for rule in report.rules_of_thumb]
    assert sheets["Rules"]["coverage, high"].tolist() == pytest.approx(highs, nan_ok=True)
    assert "No segment differs from the rest in luck" in prose.overview(report)
    assert tables.outcomes(report)[0].value.tolist() == figures(result, "later", "value")


def test_case_weights_give_an_effective_number_of_rows():
    weights = np.random.default_rng(3).lognormal(size=600)
    frame = table(Churn=planted(60, 100, 20), w=weights)
    result, own, yes = run(frame, case_weight="w"), weights[:300], frame.Churn[:300] == "Yes"
    share, rows = np.average(yes, weights=own), own.sum() ** 2 / (own**2).sum()
    low, high = result.outcomes.loc[0, ["low", "high"]]
    assert result.outcomes.value[0] == pytest.approx(share)
    for end in (low, high):  # Wilson's ends are where the score test is just significant
        assert abs(end - share) / np.sqrt(end * (1 - end) / rows) == pytest.approx(stats.norm.isf(0.025))
    assert figures(result, "Churn", "at_stake")[0] == pytest.approx(own @ (yes * frame.monthly_fee[:300]))


def test_nothing_tells_one_withheld_count_from_another():
    first, second = (run(table(Churn=planted(few, 100, 100 - few))) for few in (1, 3))
    assert first.summary["outcomes"] == second.summary["outcomes"]
    assert first.outcomes.value.isna().tolist() == [True, False, True]
    assert figures(first, "Churn", "stands") == ["lower", "higher", "higher"]


def test_totals_of_batches_add_up_to_those_of_all_rows():
    random = np.random.default_rng(4)
    values = pd.DataFrame(
        {"spend": random.lognormal(size=30_000), "y": pd.Categorical(random.choice(["0", "1"], 30_000))}
    )
    segment, levels = random.integers(1, 3, 30_000), {"y": {"0": "0", "1": "1"}}
    first, second = (
        Totals.of(values[part], segment[part], 0 * segment[part], 3, levels, outcomes=["y"])
        for part in (slice(25_000), slice(25_000, None))
    )
    whole = first + second
    assert whole.largest["spend"].tolist() == values.spend.nlargest(1000).tolist()
    sums = values.groupby([segment, "y"]).spend.sum().unstack()
    assert whole.stakes["y"]["spend"][1:, :2, 0] == pytest.approx(sums.to_numpy())


def test_a_few_rows_with_much_of_the_money_are_remarked_on(result):
    frame = table(spend=np.random.default_rng(5).uniform(50, 150, 600))
    frame.loc[::100, "spend"] = 7_000
    [warning] = [text for text in run(frame, describe=["spend"]).summary["warnings"] if "money" in text]
    assert f"{35_000 / frame.spend.sum():.0%} of all spend" in warning
    assert not any("money" in text for text in result.summary["warnings"])


def test_outcomes_refit_a_model_only_where_its_features_change(frame, result):
    def decision(later):
        return later.summary["tracking"]["decision"]

    listed = ["later", "luck", "=stage"]
    kept = run(frame, result.model, outcomes=[*listed, "Churn=no"])
    assert decision(kept) == "keep" and found(kept, "Churn=No")["level"] == "No"
    assert decision(run(frame, kept.model, outcomes=listed)) == "keep"
    for outcomes in ([*listed, "visits"], ["luck", "=stage"]):
        later = run(frame, result.model, outcomes=outcomes)
        assert decision(later) == "refit"
        assert ("later" in later.model.recipe.features, "visits" in later.model.recipe.features) == (
            "later" not in outcomes,
            "visits" not in outcomes,
        )


def test_an_outcome_may_be_absent_or_blank_for_some_drops(frame, result):
    model, listed = result.model, ["later", "luck", "=stage"]
    for _ in range(2):
        later = run(frame.drop(columns="luck").assign(Churn=None, later=np.nan), model, outcomes=listed)
        model, warnings = later.model, " ".join(later.summary["warnings"])
        assert later.summary["tracking"]["decision"] == "keep"
        assert all(f"outcome '{name}'" in warnings for name in ("luck", "Churn", "later"))
    pd.testing.assert_frame_equal(run(frame, model, outcomes=listed).outcomes, result.outcomes)


def test_a_misspelt_outcome_stops_a_later_drop_too(frame, result):
    with pytest.raises(SegmentryError, match="no column 'lukc'"):
        run(frame, result.model, outcomes=["later", "luck", "=stage", "lukc"])


@pytest.mark.parametrize(
    ("outcome", "amounts", "words"),
    [
        ("Gekündigt", ["wine_spend"], "6,000 of wine spend is at stake"),
        ("Response", ["wine_spend", "meat_spend"], "those with this outcome hold 6,000 of wine spend alone"),
        ("not_churned", ["wine_spend", "total_spend"], "those with this outcome hold 3,000 of total spend"),
    ],
)
def test_money_is_at_stake_only_in_a_loss_and_one_line_is_not_all_of_it(outcome, amounts, words):
    money = {name: np.tile(np.linspace(90.5, 109.5, 60), 10) / place for place, name in enumerate(amounts, 1)}
    frame = table(**money, **{outcome: planted(60, 100, 20)}).rename(columns={"monthly_fee": "size"})
    told = Outcome(**found(run(frame, features=["visits", "size"], outcomes=[outcome]), outcome))
    assert told.stake_text(told.estimates[0]) == words


def test_an_outcome_that_is_a_feature_is_not_tested():
    outcome = found(run(table(), features=["visits", "monthly_fee"], outcomes=["visits"]), "visits")
    assert not outcome["differs"] and "by construction" in outcome["finding"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"outcomes": ["vists"]}, "no column 'vists'"),
        ({"outcomes": ["visits"], "ignore": ["visits"]}, "in both"),
    ],
)
def test_slips_in_the_setting_are_named(columns, message):
    with pytest.raises(SegmentryError, match=message):
        run(table(), **columns)


def test_ratings_and_ratios_are_not_summed_as_money():
    sums = np.random.default_rng(1).uniform(20, 90, (4, 600))
    named_like_money = dict(zip(["mrr_usd", "loan_bal", "Cost:Income", "loan_to_value"], sums, strict=True))
    frame = table(**named_like_money, WorkLifeBalance=1 + np.arange(600) % 4, lapsed=planted(60, 100, 20))
    result = run(frame.rename(columns={"monthly_fee": "size"}))
    assert set(result._chain.takes("export", "profile").amount_columns) == {"mrr_usd", "loan_bal"}
    assert found(result, "lapsed")["amount"].startswith("MRR")


def test_outcomes_read_as_sentences_and_news_comes_first():
    asked = "Do you plan to leave?"
    frame = table(converted=planted(60, 40, 20), is_churned=planted(30, 100, 20))
    frame[asked] = planted(30, 20, 50)
    assert [outcome["headline"] for outcome in run(frame, outcomes=[asked]).summary["outcomes"]] == [
        f"Yes to “{asked}” runs from 10% to 50% across the segments",
        "The share churned runs from 10% to 50% across the segments",
        "No segment differs from the rest in the share converted by more than chance",
    ]


def test_a_minority_that_is_most_of_a_segment_is_remarked_on():
    result = run(table(ethnicity=planted(18, 12, 58, levels=("White", "Black"))), features=["visits"])
    assert any("segment 3 is 58% “Black”, against 6% of" in text for text in result.summary["warnings"])


def test_a_survey_weight_that_is_not_applied_is_remarked_on():
    frame = table(survey_weight=np.random.default_rng(2).lognormal(0, 0.4, 600))
    for columns, warned in [({}, True), ({"case_weight": "survey_weight"}, False)]:
        assert any("unweighted" in text for text in run(frame, **columns).summary["warnings"]) == warned


@pytest.fixture(scope="module")
def awkward():
    random = np.random.default_rng(1)
    renewed = np.where((GROUP == 1) | (np.arange(600) % 2 == 0), None, planted(0, 40, 80))
    claims = random.normal(50, 5, 600) * ((GROUP > 1) | (np.arange(600) < 3))
    frame = table(
        profit=random.normal(np.array([-50, 20, -10])[GROUP - 1]),
        churn=planted(60, 60, 60),
        renewed=renewed,
        claims=claims,
        reading=1e12 + random.normal(0, 100, 600),
    )
    outcomes = ["churn", "renewed", "claims", "reading"]
    settings = {"fit": {"k": 3, "method": "kmeans"}, "sweep": {"k_max": 3, "methods": []}}
    columns = {"features": ["visits", "monthly_fee"], "outcomes": outcomes}
    return frame, segmentry.segment(frame, settings | {"columns": columns, "profile": {"amounts": ["profit"]}})


def test_losses_do_not_read_as_earnings(awkward):
    frame, result = awkward
    first = result._chain.takes("export", "profile").segments[0]
    share = frame["profit"][GROUP == 1].sum() / frame["profit"].sum()
    assert first.amounts == {"the negative total of profit": pytest.approx(share)}
    churn, lost = found(result, "churn"), frame["profit"] * (frame["churn"] == "Yes")
    told = f"hold {lost.sum():,.0f} of profit, {lost[GROUP == 1].sum():,.0f} of it in segment 1."
    assert told.replace("-", "−") in churn["finding"]
    outcome = Outcome(**churn)
    assert ["at stake" in outcome.stake_text(own) for own in outcome.estimates] == [False, True, False]
    assert outcome.stake_heading == "Amount"


def test_an_outcome_with_many_blanks_says_whom_it_describes(awkward):
    frame, result = awkward
    known, finding = frame["renewed"].dropna(), found(result, "renewed")["finding"]
    assert (
        f"about {len(known) / 600:.0%} of the rows, and over those it is {known.eq('Yes').mean():.0%}"
        in finding
    )
    assert "not shown for segment 1" in finding
    assert found(result, "renewed")["headline"].endswith("across the segments that are shown")


def test_the_zeros_of_a_withheld_mean_count_in_the_overall_one(awkward):
    frame, result = awkward
    claims = found(result, "claims")
    assert claims["estimates"][0]["value"] is None
    assert claims["overall"] == pytest.approx(frame["claims"][3:].mean())
    assert figures(result, "claims", "stands") == [None, "higher", "higher"]


def test_a_small_spread_about_a_large_mean_is_not_rounded_away(awkward):
    frame, result = awkward
    spread = result._chain.takes("export", "profile").column("reading").number.spread
    assert spread == pytest.approx(frame["reading"].std(), rel=0.05)
    own, first = frame["reading"][GROUP == 1], found(result, "reading")["estimates"][0]
    assert first["high"] - first["low"] == pytest.approx(
        np.ptp(stats.ttest_1samp(own, 0).confidence_interval()), rel=0.01
    )


def test_a_headline_s_end_allows_for_a_range_that_overlaps_an_exact_rate():
    result = run(table(won=planted(295, 20, 97)), outcomes=["won"])  # 98.3%, beside at least 96%
    assert found(result, "won")["headline"] == "Won runs from 10% to ≥98% across the segments"
    assert found(result, "won")["finding"].startswith("Over all rows it is about 69%.")


def test_a_headline_tells_of_noise_that_stands_out():
    frame = table(churn=planted(30, 20, 60))
    frame.loc[GROUP == 3, "visits"] = np.arange(100.0, 2100, 20)
    settings = {"fit": {"method": "dbscan", "eps": 0.05, "min_samples": 10}, "scale": {"transform": "none"}}
    result = segmentry.segment(frame, settings | {"sweep": {"k_max": 3, "methods": []}})
    assert result.assignments["segment"].eq(0).tolist() == (GROUP == 3).tolist()
    assert found(result, "churn")["headline"].endswith("across the segments, and is 60% outside them")
