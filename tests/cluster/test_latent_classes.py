"""Latent classes against StepMix and planted classes, and the gaps between them."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from support import prepared

from segmentry import SegmentryError, segment
from segmentry.cluster.latent_classes import class_sweep
from segmentry.config.load import load_study
from segmentry.export.sql import model_sql
from segmentry.fit.gaps import GAP, Gaps

QUICK = {"sweep": {"k_max": 4, "methods": []}}
LCA = QUICK | {"fit": {"method": "lca"}}
AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


def answered(chances, seed=0):
    yes = np.random.default_rng([seed, 1]).random(chances.shape) < chances
    return pd.DataFrame(np.where(yes, "Yes", "No")).add_prefix("q")


def classes(rows=600, sureness=0.87, seed=0):
    kind = np.arange(rows) % 3
    return answered(np.where(np.arange(11) % 3 == kind[:, None], sureness, 1 - sureness), seed), kind


def one_trait(slope, seed, rows=600, questions=11):
    random = np.random.default_rng(seed)
    leaning = random.normal(size=(rows, 1)) - random.normal(0, 0.6, questions)
    return answered(1 / (1 + np.exp(-slope * leaning)), seed)


def fitted(frame, k, **options):
    """The solution, and the rows' points in the frame's order."""
    _, _, recipe, space = prepared(frame)
    [found] = class_sweep(space.points, space.questions, [k], **options)
    return found, recipe.points(recipe.parser.parse(frame))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("blanks", [0, 0.1])
def test_the_likelihood_and_the_classes_are_stepmixs(blanks):
    from stepmix.stepmix import StepMix

    random, (frame, kind) = np.random.default_rng(0), classes(sureness=0.8)
    frame["plan"] = np.array(["a", "b", "c", "d"])[(kind + random.choice(4, 600, p=[0.7, 0.1, 0.1, 0.1])) % 4]
    frame = frame.mask(random.random(frame.shape) < blanks)
    codes = frame.apply(lambda cells: cells.astype("category").cat.codes).replace(-1, np.nan)
    theirs = StepMix(3, measurement="categorical_nan", n_init=2, abs_tol=1e-7, random_state=0, progress_bar=0)
    found, points = fitted(frame, 3)
    assert 600 * found.likelihood == pytest.approx(600 * theirs.fit(codes).score(codes), abs=0.5)
    agreement = adjusted_rand_score(theirs.predict(codes), found.assigner.assign(points).label)
    assert agreement > (0.93 if blanks else 0.99)


def test_a_number_of_two_values_is_as_likely_as_the_same_category():
    frame, _ = classes()
    _, _, _, space = prepared(frame)
    [as_categories], [as_numbers] = (class_sweep(space.points, own, [3]) for own in (space.questions, []))
    assert 600 * as_numbers.likelihood == pytest.approx(600 * as_categories.likelihood, abs=0.5)


def test_ordered_answers_and_numbers_count_but_a_lumpy_stranger_does_not():
    random, (frame, kind) = np.random.default_rng(0), classes(sureness=0.65)
    more = frame.assign(age=np.where(random.random(600) < 0.5, 25, 60) + random.integers(0, 5, 600))
    more["spend"] = random.lognormal(kind == 0, 0.3)
    for name in ("taste", "price"):
        more[name] = AGREEMENT[random.binomial(4, np.array([0.5, 0.1, 0.9])[kind])]
    alone, beside = (
        adjusted_rand_score(kind, found.assigner.assign(points).label)
        for found, points in (fitted(frame, 3), fitted(more, 3))
    )
    assert alone < 0.5 < 0.9 < beside


def test_threads_and_the_order_of_rows_change_nothing():
    frame, _ = classes(300)
    first, second = fitted(frame, 4)[0], fitted(frame.sample(frac=1, random_state=0), 4, threads=2)[0]
    assert np.array_equal(first.assigner.centres, second.assigner.centres)


def test_lca_finds_natural_classes_has_sql_and_is_tracked():
    frame, kind = classes()
    result = segment(frame.assign(age=np.arange(600) * 7 % 50 + 18), LCA)
    assert [result.summary[key] for key in ("method", "k", "verdict")] == ["lca", 3, "natural"]
    assert adjusted_rand_score(kind, result.assignments.segment) > 0.95
    later = classes(seed=1)[0].assign(age=np.arange(600) * 7 % 50 + 18)
    customers = later.assign(
        q0=later.q0.where(later.index % 7 > 0), q1=later.q1.where(later.index % 9 > 0, "Maybe")
    )
    by_sql = duckdb.from_df(customers).query("customers", model_sql(result.model)).df()
    assert list(by_sql.segment) == list(result.model.predict(customers).segment)
    refitted = segment(later, LCA | {"track": {"refit": "always"}}, result.model)
    assert np.mean(refitted.assignments.segment == result.model.predict(later).segment) > 0.97


def test_auto_keeps_k_means_where_it_finds_the_classes():
    summary = segment(classes()[0], QUICK).summary
    assert [summary[key] for key in ("method", "k", "verdict")] == ["kmeans", 3, "natural"]


def test_auto_takes_lca_where_k_means_cuts_across_small_classes():
    kind = np.random.default_rng(0).choice(3, 1_600, p=[0.76, 0.12, 0.12])
    frame = answered(np.where(np.arange(10) // 5 + 1 == kind[:, None], 0.8, 0.04))
    numbers = pd.DataFrame(np.random.default_rng(1).random((1_600, 4))).add_prefix("x")
    result = segment(frame.join(numbers), QUICK)
    assert [result.summary[key] for key in ("method", "k", "verdict")] == ["lca", 3, "natural"]
    assert adjusted_rand_score(kind, result.assignments.segment) > 0.9


def filtered(word):
    frame = one_trait(0, seed=0)
    frame.loc[frame.q0 == "No", "q1":"q7"] = word
    return frame


@pytest.mark.parametrize(
    "frame",
    [
        one_trait(0, seed=0),
        classes()[0].apply(lambda cells: np.random.default_rng(int(cells.name[1:])).permutation(cells)),
        *(one_trait(slope, seed) for slope in (1, 2, 4) for seed in (0, 1)),
        filtered("No"),
        filtered("No service"),
        one_trait(0, seed=0).assign(again=lambda frame: frame.q0.where(frame.index % 10 > 0, frame.q1)),
    ],
)
def test_no_gaps_part_unrelated_answers_a_trait_or_implied_answers(frame):
    space = prepared(frame)[-1]
    gaps = Gaps(space, 0)
    for found in class_sweep(space.points, space.questions, [2, 3, 4], starts=3):
        assert gaps.weakest(found.assigner.assign(space.points).label) < GAP


def test_principal_components_are_refused():
    with pytest.raises(SegmentryError, match="principal components mix"):
        load_study(LCA | {"scale": {"pca": 2}})
