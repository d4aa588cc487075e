"""A paragraph that says how the segments were made, ready to cite."""

from segmentry import __version__
from segmentry.clean.repairs import DEFAULT_THRESHOLDS
from segmentry.common.wording import capital, counted, listed
from segmentry.config.methods import METHODS
from segmentry.config.study import Study
from segmentry.export.findings import Findings
from segmentry.model.edits import account_of
from segmentry.model.model import Model
from segmentry.profile.disclosed import AVERAGED_CENTRES
from segmentry.profile.portraits import Noun
from segmentry.scale.recipe import Recipe

_SCALES = {
    "zscore": "standardised to z-scores",
    "minmax": "scaled to the range 0 to 1",
    "robust": "scaled by their median and interquartile range",
    "none": "left in their own units",
}


def methods_paragraph(findings: Findings) -> str:
    model, profile, assessment = findings.model, findings.profile, findings.fit.assessment
    study, recipe, distance = Study.model_validate(model.shaping), model.recipe, model.assigner.distance
    method = METHODS[model.method].title
    if METHODS[model.method].family == "centres" and not distance.is_euclidean:
        method = AVERAGED_CENTRES.get(distance.metric, "k-medoids")
    if not METHODS[model.method].learns_distance:
        method += f" with the {distance.name.capitalize()} distance"
    how = (
        "was set by the analyst"
        if study.fit.k != "auto"
        else "was chosen from the gaps in the data and the silhouette"
    )
    kept = findings.tracking is not None and findings.tracking.decision == "keep"
    carried = findings.tracking is not None and not kept and findings.tracking.refit.carried
    fitted_k = len(model.without_edits().segments)
    return " ".join(
        [
            f"We segmented {profile.noun.counted(profile.assigned)}"
            f"{' of simulated data' if findings.study.simulate else ''}",
            f"on {counted(len(recipe.features), 'feature')} with Segmentry {__version__}.",
            *_roll_up(model),
            *([f"They were weighted by {profile.case_weight}."] if profile.case_weight else []),
            *_preparation(study, recipe, profile.noun),
            f"The model is {method} (seed {study.seed}),",
            f"fitted to the earlier drop {model.fitted_on} and evaluated "
            f"on {profile.noun.counted(profile.fitted)} of this one."
            if kept
            else f"fitted to {profile.noun.counted(profile.fitted)}.",
            *["The fit started from the previous version's segments."] * carried,
            f"The number of segments, {fitted_k}, "
            f"{'follows from its density settings' if model.params else how}.",
            *_size_limit(study, profile.noun.many),
            *_edits(model, fitted_k),
            *(
                [f"The mean silhouette is {assessment.silhouette:.3f}."]
                if assessment.silhouette is not None
                else []
            ),
            _stability(assessment.stability),
            assessment.verdict_reason,
        ]
    )


def _edits(model: Model, fitted_k: int) -> list[str]:
    sentences = [account] if (account := account_of(model.edits, fitted_k)) else []
    if why := model.edits_history:
        sentences.append(f"The edits rest on this study's history, so a run from scratch may differ: {why}.")
    if account:
        sentences.append(f"The figures that follow are those of the {len(model.segments)} edited segments.")
    return sentences


def _stability(jaccards: list[float]) -> str:
    low, high = f"{min(jaccards):.2f}", f"{max(jaccards):.2f}"
    if low == high:
        return f"Each segment's mean bootstrap Jaccard index is {low}."
    return f"The segments' mean bootstrap Jaccard indices run from {low} to {high}."


def _size_limit(study: Study, rows: str) -> list[str]:
    if not (share := study.fit.min_share):
        return []
    return [
        f"Each segment was fitted to hold at least {share * 100:g}% of the {rows}, by an offset per centre."
    ]


def _roll_up(model: Model) -> list[str]:
    if not (model.transactions and model.preparation and (span := model.preparation.span)):
        return []
    return [f"Each has a purchase among the order lines of {span.first} to {span.last}."]


def _preparation(study: Study, recipe: Recipe, noun: Noun) -> list[str]:
    clean, outliers = study.clean, study.clean.outliers
    fill = "zero" if clean.fill == "zero" else f"the {clean.fill}"
    sentences = [
        f"{capital(noun.many)} with a blank were left out of the fit."
        if clean.blanks == "drop"
        else f"Any blank number was filled with {fill}."
    ]
    if outliers.method != "none":
        at = outliers.threshold or DEFAULT_THRESHOLDS.get(outliers.method, 0)
        bounds = {
            "auto": "far beyond the outer rows",
            "percentile": f"beyond percentile {at:g}"
            if outliers.side == "upper"
            else f"in the outer {100 - at:g}%",
            "iqr": f"over {at:g} interquartile ranges beyond a quartile",
            "zscore": f"over {at:g} standard deviations from the mean",
        }[outliers.method]
        where = f" in any of {counted(len(outliers.columns), 'column')}" if outliers.columns else ""
        side = "" if outliers.side == "both" else f" on the {outliers.side} side"
        fate = f"left its {noun.one} out of the fit" if outliers.action == "drop" else "was moved to that bound"
        sentences.append(f"Any value {bounds}{side}{where} {fate}.")
    tamed = sum(axis.tail is not None for axis in recipe.numbers.values())
    steps = [f"a logarithm compressed the tail of {counted(tamed, 'skewed feature')}"] * bool(tamed)
    steps += [f"numbers were {_SCALES[study.scale.method]}"] * bool(recipe.numbers)
    weight = study.scale.category_weight
    weighing = "and weighted by how many of them go together" if weight == "auto" else f"at weight {weight:g}"
    steps += [f"categories were one-hot encoded {weighing}"] * bool(recipe.categories)
    steps += ["the analyst's weights were applied"] * bool(study.columns.weights)
    if recipe.projection:
        steps.append(
            f"the result was reduced to {counted(len(recipe.projection.variance), 'principal component')}"
        )
    return [*sentences * bool(recipe.numbers), f"{capital(listed(steps))}."]
