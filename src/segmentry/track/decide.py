"""Keep the model in force, or take the candidate; and the reason, in a sentence."""

from segmentry.common.wording import listed, percent
from segmentry.config.study import TrackSettings
from segmentry.track.changes import Drift, Refit

WORTHWHILE_GAIN = 0.05
MANY_MOVED = 0.1
MAJOR_PSI = 0.25


def decide(
    settings: TrackSettings,
    changed_settings: list[str],
    personal: list[str],
    drift: Drift,
    refit: Refit,
    natural: bool,
) -> tuple[bool, str]:
    """Whether to refit."""
    if personal:
        return True, f"The model was built on personal data ({listed(personal)}), which is now left out."
    if changed_settings and not settings.pin:
        return True, f"The settings that shape the model have changed ({listed(changed_settings)})."
    advised, finding = _advise(drift, refit, natural)
    if settings.pin:
        return False, f"The model of version {settings.pin} is pinned. {finding}"
    if settings.refit != "auto":
        return settings.refit == "always", f"track.refit is '{settings.refit}'. {finding}"
    return advised, finding


def _advise(drift: Drift, refit: Refit, natural: bool) -> tuple[bool, str]:
    signs = [f"{listed(drift.drifted, most=4)} drifted"] if drift.drifted else []
    if drift.segments.drifted:
        signs.append("the segments' shares moved")
    if drift.far_rose:
        signs.append(
            f"the rows far from every segment rose from {percent(drift.far[0])} to {percent(drift.far[1])}"
        )
    slight = [name for name, shift in drift.features.items() if shift.significant]
    if signs and slight and not drift.drifted:
        moved_most = sorted(slight, key=lambda name: -drift.features[name].psi)[:3]
        signs[-1] += f" (the change is largest in {listed(moved_most)})"
    if natural and refit.structural and (signs or slight or drift.segments.significant):
        cause = listed(signs or [f"{listed(slight or ['the segment shares'], most=4)} changed"])
        return True, f"Since the model was fitted, {cause}, and the gaps now mark out different segments."
    if not signs:
        return False, "No feature and no segment share has moved by an amount that matters."
    major = any(drift.features[name].psi >= MAJOR_PSI for name in drift.drifted)
    advised = major or bool(refit.structural) or refit.gain >= WORTHWHILE_GAIN or refit.moved >= MANY_MOVED
    effect = f"fit {percent(refit.gain)} closer and move {percent(refit.moved)} of the rows"
    link = "; new segments" if advised else ", but new segments would only"
    return advised, f"Since the model was fitted, {listed(signs)}{link} {effect}."
